{{- define "chandler.name" -}}
{{- $usual := ternary .Release.Name (printf "%s-chandler" .Release.Name) (contains "chandler" .Release.Name) -}}
{{- .Values.fullnameOverride | default $usual | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "chandler.account" -}}
{{- .Values.serviceAccount.name | default (include "chandler.name" .) -}}
{{- end -}}

{{- define "chandler.selector" -}}
app.kubernetes.io/name: chandler
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "chandler.labels" -}}
{{ include "chandler.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* Of an object in the release's namespace. It ends within the labels, so that more can follow. */}}
{{- define "chandler.metadata" -}}
name: {{ include "chandler.name" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "chandler.labels" . | nindent 2 }}
{{- end -}}

{{/* The modules that are on, with commas between them. */}}
{{- define "chandler.modules" -}}
{{- $on := list -}}
{{- range (.Files.Get "generated/facts.yaml" | fromYaml).order -}}
  {{- if get $.Values.modules . }}{{ $on = append $on . }}{{ end -}}
{{- end -}}
{{- join "," $on -}}
{{- end -}}

{{/* Values that were written for clever-kubernetes-operator's chart name its image, which is not Chandler. */}}
{{- define "chandler.hasOldImage" -}}
{{- if regexMatch "(^|/)clevercloud/clever-(kubernetes-)?operator$" .Values.image.repository }}true{{ end -}}
{{- end -}}

{{- define "chandler.image" -}}
{{- $image := ternary (dict) .Values.image (not (empty (include "chandler.hasOldImage" .))) -}}
{{- $repository := $image.repository | default (.Files.Get "generated/facts.yaml" | fromYaml).repository -}}
{{- $tag := $image.tag | default .Chart.AppVersion -}}
{{- printf "%s:%s" $repository (include "chandler.text" $tag) }}{{ with $image.digest }}@{{ . }}{{ end -}}
{{- end -}}

{{/* A value as a flag takes it. Helm reads every number in a file as a float. */}}
{{- define "chandler.text" -}}
{{- if kindIs "slice" . }}{{ join "," . }}
{{- else if kindIs "float64" . }}{{ int64 . }}
{{- else }}{{ . }}{{ end -}}
{{- end -}}
