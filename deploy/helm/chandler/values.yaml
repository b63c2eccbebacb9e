# Each module brings only its own RBAC and CRDs.
modules:
  secrets: true
  rollout: true
  clevercloud: true
  influxdb: true
  postgres: true
  # Lets the operator make Jobs, ServiceAccounts and Roles.
  terraform: false
  # Lets the operator impersonate the accounts in settings.channelServiceAccounts.
  channels: false

# The namespaces to serve, with a Role in each. None means all, with a ClusterRole.
namespaces: []
# Other namespaces, from which the operator may read the sources that are granted to those.
sourceNamespaces: []

# The operator's settings, by their file keys, such as logLevel: debug.
settings: {}

# The operator's own Clever Cloud credentials. A namespace can bring its own instead.
config:
  # A Secret here that holds a config.toml, config.yaml or config.json under this key.
  existingSecret: ""
  existingSecretKey: config.toml
  # Or the values, which Helm then keeps in its record of the release.
  token: ""
  secret: ""
  consumerKey: ""
  consumerSecret: ""

crds:
  # They are upgraded with the chart, and never deleted by it.
  install: true

aggregatedRoles:
  # Adds Chandler's kinds to the roles view and edit. Clever Cloud's join edit only with settings.cleverCloudAllow.
  enabled: true

image:
  # Default: the image of the chart's release, or in a checkout what "make docker-build" builds.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  # Such as sha256:0123…
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicaCount: 2
# The request holds 1,000 composed Secrets, and the limit 11,000 objects of mixed kinds. See docs/reference/performance.md.
resources:
  requests: { cpu: 50m, memory: 128Mi }
  limits: { memory: 512Mi }

serviceAccount:
  create: true
  # Default: the name of the release's objects.
  name: ""
  annotations: {}

securityContext:
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
  readOnlyRootFilesystem: true
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
podSecurityContext: {}
podAnnotations: {}
podLabels: {}

# Added to the container's and the pod's own, as for a proxy or a CA.
env: []
envFrom: []
volumes: []
volumeMounts: []

nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

podDisruptionBudget:
  enabled: true
  # Default: all but one.
  minAvailable: null

networkPolicy:
  enabled: true
  ingress:
    - ports: [{ port: 7080, protocol: TCP }]
  # It needs the API server, DNS, and the servers that objects name.
  egress:
    - {}

# These two need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap, for Grafana's sidecar.
dashboard:
  enabled: false
  labels: { grafana_dashboard: "1" }

fullnameOverride: ""
