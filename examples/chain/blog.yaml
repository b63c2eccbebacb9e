# A database, a Secret made from its credentials and a generated key, and a Deployment that follows it.
apiVersion: api.clever-cloud.com/v1
kind: PostgreSql
metadata:
  name: blog-db
spec:
  organisation: orga_simulated
  instance: { region: par, plan: xs_sml }
  options: { version: 17, encryption: false }
---
apiVersion: v1
kind: Secret
metadata:
  name: blog
  annotations:
    fancycrets.secretSource.0: blog-db-secrets
    fancycrets.secretFormat.DATABASE_URL: "{POSTGRESQL_ADDON_URI}?sslmode=require"
    chandler.dev/generate.SESSION_KEY: password length=32
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: blog
  annotations:
    chandler.dev/restart-on-change: "true"
spec:
  selector:
    matchLabels: { app: blog }
  template:
    metadata:
      labels: { app: blog }
    spec:
      containers:
        - name: blog
          image: busybox
          command: [sleep, infinity]
          envFrom:
            - secretRef: { name: blog }
