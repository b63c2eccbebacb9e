{{- include "chandler.check" . -}}
{{- /* By default the Lease is named after the namespaces, so an upgrade that changed them would have two leaders. */ -}}
{{- $settings := merge (deepCopy (.Values.settings | default dict)) (dict "leaseName" (include "chandler.name" .)) -}}
{{- if .Values.modules.terraform -}}
  {{- $settings = merge $settings (dict "terraformImage" (include "chandler.image" .)) -}}
{{- end -}}
{{- $config := .Values.config | default dict -}}
{{- $hasCredentials := or $config.existingSecret $config.token -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "chandler.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      {{- include "chandler.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "chandler.selector" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "chandler.account" . | quote }}
      enableServiceLinks: false
      containers:
        - name: chandler
          image: {{ include "chandler.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --modules={{ include "chandler.modules" . }}
            {{- with .Values.namespaces }}
            - --namespace={{ join "," . }}
            {{- end }}
            {{- range $key, $value := $settings }}
            {{- with include "chandler.text" $value }}
            - {{ printf "--%s=%s" (kebabcase $key) . | quote }}
            {{- end }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
            - name: POD_SERVICE_ACCOUNT
              valueFrom: { fieldRef: { fieldPath: spec.serviceAccountName } }
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.envFrom }}
          envFrom:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - { name: http, containerPort: 7080 }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if $hasCredentials }}
            - { name: clever-cloud, mountPath: /etc/clever-kubernetes-operator, readOnly: true }
            {{- end }}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- if $hasCredentials }}
        {{- $key := ternary "config.json" $config.existingSecretKey (empty $config.existingSecret) }}
        - name: clever-cloud
          secret:
            secretName: {{ $config.existingSecret | default (print (include "chandler.name" .) "-clever-cloud") | quote }}
            items:
              - key: {{ quote $key }}
                path: config{{ regexFind "\\.(ya?ml|json)$" $key | default ".toml" }}
        {{- end }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "chandler.selector" . | nindent 14 }}
      {{- $scheduling := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- range $field, $value := set $scheduling "securityContext" .Values.podSecurityContext }}
      {{- with $value }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
