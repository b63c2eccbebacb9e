# Written by "make generate". Do not edit.
apiVersion: v1
kind: Secret
metadata:
  name: accounts-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://accounts.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: accounts
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "accounts:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://accounts:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.accounts.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-accounts-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: accounts@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/accounts
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_ACCOUNTS"
---
apiVersion: v1
kind: Secret
metadata:
  name: accounts-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://accounts.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: accounts
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "accounts:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://accounts:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.accounts.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-accounts-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: accounts@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/accounts
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_ACCOUNTS"
---
apiVersion: v1
kind: Secret
metadata:
  name: accounts-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://accounts.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: accounts
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "accounts:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://accounts:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.accounts.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-accounts-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: accounts@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/accounts
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_ACCOUNTS"
---
apiVersion: v1
kind: Secret
metadata:
  name: billing-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://billing.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: billing
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "billing:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://billing:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.billing.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-billing-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: billing@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/billing
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_BILLING"
---
apiVersion: v1
kind: Secret
metadata:
  name: billing-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://billing.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: billing
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "billing:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://billing:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.billing.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-billing-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: billing@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/billing
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_BILLING"
---
apiVersion: v1
kind: Secret
metadata:
  name: billing-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://billing.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: billing
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "billing:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://billing:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.billing.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-billing-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: billing@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/billing
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_BILLING"
---
apiVersion: v1
kind: Secret
metadata:
  name: cart-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://cart.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: cart
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "cart:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://cart:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.cart.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-cart-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: cart@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/cart
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_CART"
---
apiVersion: v1
kind: Secret
metadata:
  name: cart-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://cart.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: cart
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "cart:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://cart:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.cart.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-cart-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: cart@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/cart
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_CART"
---
apiVersion: v1
kind: Secret
metadata:
  name: cart-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://cart.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: cart
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "cart:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://cart:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.cart.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-cart-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: cart@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/cart
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_CART"
---
apiVersion: v1
kind: Secret
metadata:
  name: catalog-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://catalog.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: catalog
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "catalog:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://catalog:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.catalog.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-catalog-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: catalog@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/catalog
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_CATALOG"
---
apiVersion: v1
kind: Secret
metadata:
  name: catalog-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://catalog.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: catalog
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "catalog:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://catalog:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.catalog.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-catalog-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: catalog@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/catalog
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_CATALOG"
---
apiVersion: v1
kind: Secret
metadata:
  name: catalog-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://catalog.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: catalog
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "catalog:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://catalog:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.catalog.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-catalog-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: catalog@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/catalog
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_CATALOG"
---
apiVersion: v1
kind: Secret
metadata:
  name: checkout-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://checkout.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: checkout
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "checkout:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://checkout:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.checkout.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-checkout-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: checkout@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/checkout
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_CHECKOUT"
---
apiVersion: v1
kind: Secret
metadata:
  name: checkout-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://checkout.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: checkout
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "checkout:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://checkout:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.checkout.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-checkout-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: checkout@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/checkout
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_CHECKOUT"
---
apiVersion: v1
kind: Secret
metadata:
  name: checkout-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://checkout.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: checkout
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "checkout:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://checkout:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.checkout.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-checkout-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: checkout@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/checkout
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_CHECKOUT"
---
apiVersion: v1
kind: Secret
metadata:
  name: gateway-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://gateway.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: gateway
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "gateway:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://gateway:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.gateway.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-gateway-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: gateway@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/gateway
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_GATEWAY"
---
apiVersion: v1
kind: Secret
metadata:
  name: gateway-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://gateway.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: gateway
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "gateway:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://gateway:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.gateway.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-gateway-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: gateway@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/gateway
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_GATEWAY"
---
apiVersion: v1
kind: Secret
metadata:
  name: gateway-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://gateway.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: gateway
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "gateway:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://gateway:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.gateway.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-gateway-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: gateway@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/gateway
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_GATEWAY"
---
apiVersion: v1
kind: Secret
metadata:
  name: mailer-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://mailer.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: mailer
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "mailer:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://mailer:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.mailer.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-mailer-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: mailer@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/mailer
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_MAILER"
---
apiVersion: v1
kind: Secret
metadata:
  name: mailer-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://mailer.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: mailer
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "mailer:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://mailer:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.mailer.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-mailer-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: mailer@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/mailer
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_MAILER"
---
apiVersion: v1
kind: Secret
metadata:
  name: mailer-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://mailer.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: mailer
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "mailer:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://mailer:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.mailer.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-mailer-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: mailer@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/mailer
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_MAILER"
---
apiVersion: v1
kind: Secret
metadata:
  name: reviews-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://reviews.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: reviews
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "reviews:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://reviews:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.reviews.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-reviews-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: reviews@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/reviews
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_REVIEWS"
---
apiVersion: v1
kind: Secret
metadata:
  name: reviews-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://reviews.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: reviews
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "reviews:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://reviews:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.reviews.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-reviews-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: reviews@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/reviews
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_REVIEWS"
---
apiVersion: v1
kind: Secret
metadata:
  name: reviews-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://reviews.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: reviews
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "reviews:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://reviews:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.reviews.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-reviews-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: reviews@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/reviews
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_REVIEWS"
---
apiVersion: v1
kind: Secret
metadata:
  name: search-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://search.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: search
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "search:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://search:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.search.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-search-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: search@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/search
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_SEARCH"
---
apiVersion: v1
kind: Secret
metadata:
  name: search-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://search.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: search
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "search:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://search:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.search.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-search-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: search@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/search
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_SEARCH"
---
apiVersion: v1
kind: Secret
metadata:
  name: search-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://search.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: search
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "search:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://search:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.search.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-search-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: search@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/search
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_SEARCH"
---
apiVersion: v1
kind: Secret
metadata:
  name: shipping-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://shipping.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: shipping
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "shipping:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://shipping:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.shipping.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-shipping-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: shipping@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/shipping
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_SHIPPING"
---
apiVersion: v1
kind: Secret
metadata:
  name: shipping-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://shipping.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: shipping
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "shipping:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://shipping:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.shipping.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-shipping-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: shipping@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/shipping
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_SHIPPING"
---
apiVersion: v1
kind: Secret
metadata:
  name: shipping-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    fancycrets.secretFormat.APP_NAME: "{@name}"
    fancycrets.secretFormat.ENVIRONMENT: "{env}"
    fancycrets.secretFormat.PUBLIC_URL: https://shipping.{env}.{domain}
    fancycrets.secretFormat.CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
    fancycrets.secretFormat.DB_HOST: "{dbHost}"
    fancycrets.secretFormat.DB_PORT: "{dbPort|default=5432}"
    fancycrets.secretFormat.DB_NAME: shipping
    fancycrets.secretFormat.DB_USER: "{dbUser}"
    fancycrets.secretFormat.DB_PASSWORD: "{dbPassword}"
    fancycrets.secretFormat.DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
    fancycrets.secretFormat.REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
    fancycrets.secretFormat.REDIS_PREFIX: "shipping:{env}:"
    fancycrets.secretFormat.BROKER_URL: amqp://shipping:{brokerPassword|urlencode}@{brokerHost}/{env}
    fancycrets.secretFormat.BROKER_QUEUE: "{env}.shipping.jobs"
    fancycrets.secretFormat.S3_BUCKET: "{env}-shipping-uploads"
    fancycrets.secretFormat.S3_ACCESS_KEY: "{s3Key}"
    fancycrets.secretFormat.S3_SECRET_KEY: "{s3Secret}"
    fancycrets.secretFormat.S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
    fancycrets.secretFormat.SMTP_HOST: "{smtpHost}"
    fancycrets.secretFormat.SMTP_PASSWORD: "{common/smtpPassword}"
    fancycrets.secretFormat.SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
    fancycrets.secretFormat.MAIL_FROM: shipping@{domain}
    fancycrets.secretFormat.SENTRY_DSN: https://{sentryKey}@sentry.{domain}/shipping
    fancycrets.secretFormat.LICENCE_KEY: "{licenceKey}"
    fancycrets.secretFormat.API_TOKEN: "{apiToken}"
    fancycrets.secretFormat.API_AUTHORIZATION: Bearer {apiToken}
    fancycrets.secretFormat.REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
    fancycrets.secretFormat.REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
    fancycrets.secretFormat.METRICS_PREFIX: "{env|upper}_SHIPPING"
