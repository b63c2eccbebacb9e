# A database, and the Secret that an application wants. The organisation is that of "make dev".
apiVersion: api.clever-cloud.com/v1
kind: PostgreSql
metadata:
  name: shop-db
spec:
  organisation: orga_simulated
  instance: { region: par, plan: xs_sml }
  options: { version: 17, encryption: false }
---
apiVersion: v1
kind: Secret
metadata:
  name: shop
  annotations:
    fancycrets.secretSource.0: shop-db-secrets
    fancycrets.secretFormat.JDBC_URL: "jdbc:postgresql://{POSTGRESQL_ADDON_HOST}:{POSTGRESQL_ADDON_PORT}/{POSTGRESQL_ADDON_DB}"
