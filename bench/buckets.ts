// Bucket objects, against a real influxd if there is one, and else the simulator.
import * as z from "zod";
import { influxManifests, type LocalInflux, startInflux } from "../src/dev/influxdb/local.ts";
import type { Program } from "../src/dev/programs.ts";
import { type Load, measureLoad, type Place } from "./growth.ts";

const Page = z.object({ buckets: z.array(z.object({ name: z.string() })) });

export async function bucketLoad(place: Place, influxd: Program | undefined): Promise<Load> {
  const influx = await startInflux(influxd);
  try {
    await place.kubectl(["create", "-f", "-"], influxManifests(influx));
    const spec = { description: "Readings", secondsTtl: 86_400 };
    return await measureLoad(place, {
      object: { apiVersion: "influxdb.kubetrail.io/v1beta1", kind: "Bucket", spec },
      flags: [],
      made: () => countBuckets(influx),
    });
  } finally {
    await influx.stop();
  }
}

async function countBuckets({ url, token }: LocalInflux): Promise<number> {
  const headers = { authorization: `Token ${token}` };
  let count = 0;
  for (let offset = 0; ; offset += 100) {
    const reply = await fetch(`${url}/api/v2/buckets?limit=100&offset=${offset}`, { headers });
    const { buckets } = Page.parse(await reply.json());
    if (buckets.length === 0) return count;
    count += buckets.filter(({ name }) => name.startsWith("object-")).length;
  }
}
