apiVersion: v1
kind: Service
metadata:
  {{- include "chandler.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "chandler.selector" . | nindent 4 }}
  ports:
    - { name: http, port: 7080, targetPort: http }
