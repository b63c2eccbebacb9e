{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "chandler.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "chandler.selector" . | nindent 6 }}
  {{- if kindIs "invalid" .Values.podDisruptionBudget.minAvailable }}
  maxUnavailable: 1
  {{- else }}
  minAvailable: {{ .Values.podDisruptionBudget.minAvailable }}
  {{- end }}
  unhealthyPodEvictionPolicy: AlwaysAllow
{{- end }}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "chandler.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "chandler.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- pick .Values.networkPolicy "ingress" "egress" | toYaml | nindent 2 }}
{{- end }}
