{{/* What the schema cannot say, or cannot say helpfully. */}}
{{- define "chandler.check" -}}
{{- $facts := .Files.Get "generated/facts.yaml" | fromYaml -}}
{{- range $facts.reserved -}}
  {{- if hasKey ($.Values.settings | default dict) . -}}
    {{- fail (printf "settings.%s is the chart's to set. See the values modules, namespaces and config." .) -}}
  {{- end -}}
{{- end -}}
{{- include "chandler.checkKeys" (dict "values" .Values "known" $facts.keys "path" "") -}}

{{- if not (include "chandler.modules" .) -}}
  {{- fail "modules: all are off. Turn on at least one." -}}
{{- end -}}
{{- if not (kindIs "slice" .Values.namespaces) -}}
  {{- fail "namespaces has no entries. List some, or write [] to serve all." -}}
{{- end -}}
{{- if regexMatch "@|:[^/]*$" (.Values.image.repository | default "") -}}
  {{- fail "image.repository ends in a tag or a digest. Put that in image.tag or image.digest." -}}
{{- end -}}
{{- $config := .Values.config | default dict -}}
{{- if and $config.existingSecret $config.token -}}
  {{- fail "config: give existingSecret or token, not both." -}}
{{- end -}}
{{- if and (not $config.token) (or $config.secret $config.consumerKey $config.consumerSecret) -}}
  {{- fail "config.token is missing, although other credentials are given." -}}
{{- end -}}
{{- if and (or $config.existingSecret $config.token) (not .Values.modules.clevercloud) -}}
  {{- fail "config has Clever Cloud credentials, but modules.clevercloud is off." -}}
{{- end -}}
{{- with dig "limits" "memory" "" (.Values.resources | default dict) -}}
  {{- include "chandler.checkMemory" (include "chandler.text" .) -}}
{{- end -}}
{{- end -}}

{{- define "chandler.checkMemory" -}}
{{- $units := dict "" 1 "k" 1000 "M" 1000000 "G" 1000000000 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "m" 0.001 -}}
{{- $number := regexFind "^[0-9.]+" . -}}
{{- $unit := trimPrefix $number . -}}
{{- if and (hasKey $units $unit) (lt (mulf $number (get $units $unit)) 128000000.0) -}}
  {{- fail (printf "resources.limits.memory: %s is too small, and the pod would be killed. Chandler needs at least 128Mi, where clever-kubernetes-operator's chart gave 64M. Raise it, or leave resources out to get the default." .) -}}
{{- end -}}
{{- end -}}

{{- define "chandler.checkKeys" -}}
{{- range $key, $value := .values -}}
  {{- $known := get $.known $key -}}
  {{- if not (hasKey $.known $key) -}}
    {{- $nearest := include "chandler.nearest" (dict "word" $key "choices" (keys $.known | sortAlpha)) -}}
    {{- fail (printf "There is no value %q. Did you mean %q?" (print $.path $key) (print $.path $nearest)) -}}
  {{- else if and $known (kindIs "map" $value) -}}
    {{- include "chandler.checkKeys" (dict "values" $value "known" $known "path" (print $.path $key ".")) -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* The choice that shares the largest part of its letters, and pairs of letters, with the word. */}}
{{- define "chandler.nearest" -}}
{{- $word := printf "^%s$" (lower .word) -}}
{{- $best := dict "score" -1.0 -}}
{{- range $choice := .choices -}}
  {{- $other := printf "^%s$" (lower $choice) -}}
  {{- $shared := 0 -}}
  {{- range $at := until (sub (len $word) 1 | int) -}}
    {{- if contains (substr $at (add $at 2 | int) $word) $other }}{{ $shared = add $shared 2 }}{{ end -}}
    {{- if contains (substr $at (add $at 1 | int) $word) $other }}{{ $shared = add $shared 1 }}{{ end -}}
  {{- end -}}
  {{- $score := divf $shared (add (len $word) (len $other)) -}}
  {{- if gt $score $best.score }}{{ $best = dict "score" $score "choice" $choice }}{{ end -}}
{{- end -}}
{{- $best.choice -}}
{{- end -}}
