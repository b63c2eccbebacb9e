{{- if (.Values.config).token }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ print (include "chandler.name" .) "-clever-cloud" | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "chandler.labels" . | nindent 4 }}
data:
  config.json: {{ dict "api" (pick .Values.config "token" "secret" "consumerKey" "consumerSecret") | toJson | b64enc }}
{{- end }}
