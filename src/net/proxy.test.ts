import { expect, test } from "vitest";
import { proxyFor } from "./proxy.ts";

test.each([
  ["https://api.a.test", "", true],
  ["http://api.a.test", "", false],
  ["https://127.0.0.1:6443", "", false],
  ["https://[::1]:6443", "", false],
  ["https://api.a.test", "*", false],
  ["https://api.a.test", "b.test, A.test", false],
  ["https://api.aa.test", "a.test", true],
  ["https://a.test", ".a.test", true],
  ["https://api.a.test", "*.a.test", false],
  ["https://a.test", "a.test:443", false],
  ["https://a.test:6443", "a.test:443", true],
  ["https://192.0.2.1", "192.0.2.0/24", false],
  ["https://192.0.2.1", "198.51.100.0/24,192.0.2.0/99", true],
  ["https://[2001:db8::1]", "2001:db8::/32", false],
  ["https://[2001:db8::1]:6443", "[2001:db8::1]:6443", false],
])("%s with NO_PROXY=%s is proxied: %s", (url, no_proxy, isProxied) => {
  const proxy = proxyFor(new URL(url), { HTTPS_PROXY: "http://proxy.test", no_proxy });
  expect(proxy?.host).toBe(isProxied ? "proxy.test" : undefined);
});

test("a bad proxy is named, and not quoted", () => {
  const choose = () =>
    proxyFor(new URL("https://a.test"), { HTTPS_PROXY: "ftp://me:pw@proxy.test" });
  expect(choose).toThrow(/^HTTPS_PROXY is not an http, https or socks5 URL\.$/);
});
