import { readFile } from "node:fs/promises";
import { kindsOf, MODULES } from "../../src/operator/modules.ts";
import { CHART } from "./chart.ts";
import { type Files, json, NOTICE, yaml } from "./files.ts";

const FOLDER = "deploy/monitoring";
const SELECTED = 'namespace=~"$namespace", job=~"$job"';

interface Panel {
  readonly title: string;
  readonly expr: string;
  readonly legend?: string;
  readonly unit?: string;
}

const series = (name: string, more = ""): string => `${name}{${SELECTED}${more && `, ${more}`}}`;
const rate = (name: string, by: string): string =>
  `sum by (${by}) (rate(${series(name)}[$__rate_interval]))`;
/** Every replica counts every object of its instance. */
const objects = (by: string, states = ""): string =>
  `sum by (${by}) (max by (namespace, job, kind, state) (${series("chandler_objects", states)}))`;
const slowest = (histogram: string, by: string): string =>
  `histogram_quantile(0.99, ${rate(`${histogram}_bucket`, `le, ${by}`)})`;

const FIGURES: readonly Panel[] = [
  { title: "Leaders", expr: `sum(${series("leader_election_master_status")})` },
  { title: "Ready replicas", expr: `sum(${series("chandler_ready")})` },
  { title: "Ready objects", expr: objects("", 'state="Ready"') },
  { title: "Stalled or failing objects", expr: objects("", 'state=~"Stalled|Failing"') },
];

const GRAPHS: readonly Panel[] = [
  { title: "Objects by state", expr: objects("state"), legend: "{{state}}" },
  { title: "Objects by kind", expr: `${objects("kind")} > 0`, legend: "{{kind}}" },
  {
    title: "Reconciles",
    expr: rate("controller_runtime_reconcile_total", "result"),
    legend: "{{result}}",
    unit: "ops",
  },
  {
    title: "Reconcile time, 99th percentile",
    expr: slowest("controller_runtime_reconcile_time_seconds", "controller"),
    legend: "{{controller}}",
    unit: "s",
  },
  {
    title: "Queue depth of the leader",
    expr: `sum(${series("workqueue_depth")} and on (job, instance) (${series("leader_election_master_status")} == 1))`,
    legend: "keys",
  },
  {
    title: "Wait in the queue, 99th percentile",
    expr: slowest("workqueue_queue_duration_seconds", "name"),
    legend: "{{name}}",
    unit: "s",
  },
  {
    title: "Requests to Kubernetes",
    expr: rate("rest_client_requests_total", "method, code"),
    legend: "{{method}} {{code}}",
    unit: "reqps",
  },
  {
    title: "Requests to other services",
    expr: rate("chandler_remote_requests_total", "code"),
    legend: "{{code}}",
    unit: "reqps",
  },
  {
    title: "Memory",
    expr: series("process_resident_memory_bytes"),
    legend: "{{instance}}",
    unit: "bytes",
  },
  {
    title: "CPU, in cores",
    expr: rate("process_cpu_seconds_total", "instance"),
    legend: "{{instance}}",
  },
];

export async function monitoringFiles(): Promise<Files> {
  const alerts = await readFile(`${FOLDER}/alerts.yaml`, "utf8");
  const script = await readFile(`${FOLDER}/health.lua`, "utf8");
  const checks = (await kindsOf(MODULES)).map(({ group, kind }) => [
    `resource.customizations.health.${group}_${kind}`,
    script,
  ]);
  return {
    [`${FOLDER}/dashboard.json`]: json(dashboard()),
    [`${FOLDER}/argocd-cm.yaml`]: yaml([
      {
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { name: "argocd-cm" },
        data: Object.fromEntries(checks),
      },
    ]),
    [`${CHART}/generated/dashboard.json`]: json(dashboard()),
    [`${CHART}/generated/alerts.yaml`]: `# ${NOTICE}\n${alerts}`,
  };
}

function dashboard(): object {
  const datasource = { type: "prometheus", uid: "$datasource" };
  const panel = (type: string, { title, expr, legend, unit }: Panel, gridPos: object): object => ({
    type,
    title,
    gridPos,
    datasource,
    fieldConfig: { defaults: { unit }, overrides: [] },
    targets: [{ refId: "A", expr, legendFormat: legend }],
  });
  const panels = [
    ...FIGURES.map((one, index) => panel("stat", one, { x: index * 6, y: 0, w: 6, h: 4 })),
    ...GRAPHS.map((one, index) =>
      panel("timeseries", one, {
        x: (index % 2) * 12,
        y: 4 + Math.floor(index / 2) * 8,
        w: 12,
        h: 8,
      }),
    ),
  ];
  const variable = (name: string): object => ({
    name,
    type: "query",
    datasource,
    query: `label_values(chandler_build_info, ${name})`,
    refresh: 2,
    multi: true,
    includeAll: true,
    // Another operator's job has metrics of the same names.
    allValue: name === "namespace" ? ".*" : undefined,
  });
  return {
    uid: "chandler",
    title: "Chandler",
    schemaVersion: 39,
    refresh: "30s",
    time: { from: "now-6h", to: "now" },
    templating: {
      list: [
        { name: "datasource", type: "datasource", query: "prometheus" },
        variable("namespace"),
        variable("job"),
      ],
    },
    panels: panels.map((one, index) => ({ id: index + 1, ...one })),
  };
}
