import { Lease } from "../../kube/builtin.ts";
import { resourceName } from "../../kube/kind.ts";
import { keyOf } from "../../kube/object.ts";
import type { View } from "../../kube/view.ts";
import { pause } from "../../net/backoff.ts";
import { instanceOn } from "../../operator/instance.ts";
import { VERSION } from "../../operator/version.ts";
import type { Finding } from "../../runtime/inspection.ts";

/** A leader renews every 2 s at most. Watching for that needs no clock to agree with another. */
const RENEWAL_MS = 6000;
const POLL_MS = 250;

export interface Sighting {
  readonly lease: Lease;
  readonly isAlive: boolean;
}

/** Chandler's Leases, in the given namespace or wherever the caller can see them. */
export async function findLeases(
  view: View,
  namespace: string | undefined,
  guess: string,
): Promise<Sighting[]> {
  const listed = await view.list(Lease, namespace);
  // The operator's own Role, for one, may get its Lease but not list any.
  const guessed =
    listed.length === 0 ? await view.get(Lease, { namespace: guess, name: "chandler" }) : undefined;
  const leases = [...listed, ...(typeof guessed === "object" ? [guessed] : [])].filter(
    ({ metadata }) => instanceOn(metadata) || /^chandler(-[0-9a-f]{10})?$/.test(metadata.name),
  );
  return Promise.all(
    leases.map(async (lease) => ({ lease, isAlive: await isRenewed(lease, view) })),
  );
}

export function leaseFindings(sightings: readonly Sighting[], view: View): Finding[] {
  if (sightings.length > 0) {
    const hasLeader = sightings.some(({ isAlive }) => isAlive);
    return sightings.map((sighting) => findingFor(sighting, hasLeader));
  }
  if (view.refusals.has(resourceName(Lease))) {
    const cure = "Give --operator-namespace, or ask somebody who may read Leases there.";
    return [
      {
        outcome: "unknown",
        message: "You can see no Lease of Chandler's, but may not look everywhere.",
        cure,
      },
    ];
  }
  const cure =
    'Start it with "chandler run". If it runs with --no-leader-elect, give that flag here too.';
  return [
    { outcome: "problem", message: "There is no Lease, so the operator has never led.", cure },
  ];
}

function findingFor({ lease: { metadata, spec }, isAlive }: Sighting, hasLeader: boolean): Finding {
  const name = keyOf(metadata);
  if (!isAlive) {
    const cause = spec.holderIdentity
      ? `${spec.holderIdentity} has stopped renewing`
      : "Nobody holds";
    const unused = hasLeader ? " If that instance is no longer wanted, delete its Lease." : "";
    return {
      outcome: hasLeader ? "warning" : "problem",
      message: `${cause} the Lease ${name}, so that operator is not running.`,
      cure: `Start it, or see why it stops: kubectl -n ${metadata.namespace} get pods.${unused}`,
    };
  }
  const { version = "an older version" } = instanceOn(metadata) ?? {};
  const message = `${spec.holderIdentity} holds and renews the Lease ${name}.`;
  if (version === VERSION) return { outcome: "ok", message };
  const cure = "Use the operator's own version for these checks.";
  return {
    outcome: "warning",
    message: `${message} It is ${version}, and this is ${VERSION}.`,
    cure,
  };
}

async function isRenewed({ metadata, spec }: Lease, { client }: View): Promise<boolean> {
  const deadline = performance.now() + RENEWAL_MS;
  while (spec.holderIdentity && performance.now() < deadline) {
    await pause(POLL_MS);
    const now = await client.get(Lease, metadata);
    if (now?.spec.renewTime !== spec.renewTime) return Boolean(now?.spec.holderIdentity);
  }
  return false;
}
