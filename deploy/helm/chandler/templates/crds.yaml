{{- /* As templates, they are upgraded. Deleting one would delete its objects, and the databases behind them. */}}
{{- if .Values.crds.install }}
{{- range $module := splitList "," (include "chandler.modules" .) }}
{{- range $text := splitList "\n---\n" ($.Files.Get (printf "generated/crds/%s.yaml" $module)) | compact }}
{{- $crd := fromYaml $text }}
---
apiVersion: {{ $crd.apiVersion }}
kind: {{ $crd.kind }}
metadata:
  name: {{ $crd.metadata.name }}
  labels:
    {{- include "chandler.labels" $ | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  {{- toYaml $crd.spec | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
