# Written by "make generate". Do not edit.
apiVersion: v1
kind: Secret
metadata:
  name: common
  labels:
    example: ten-apps
stringData:
  domain: example.test
  smtpHost: smtp.example.test
  smtpUser: mailer@example.test
  smtpPassword: not/a:real+password
  sentryKey: not-a-real-sentry-key
  licenceKey: not-a-real-licence
  registryUser: robot
  registryPassword: not-a-real-registry-password
---
apiVersion: v1
kind: Secret
metadata:
  name: dev
  labels:
    example: ten-apps
stringData:
  env: dev
  dbHost: db.dev.internal
  dbUser: apps_dev
  dbPassword: dev/p@ssword
  redisHost: redis.dev.internal
  redisPassword: dev-redis#pass
  brokerHost: mq.dev.internal
  brokerPassword: dev broker pass
  s3Key: dev-access-key
  s3Secret: dev-secret-key
  apiToken: dev-api-token
---
apiVersion: v1
kind: Secret
metadata:
  name: staging
  labels:
    example: ten-apps
stringData:
  env: staging
  dbHost: db.staging.internal
  dbUser: apps_staging
  dbPassword: staging/p@ssword
  redisHost: redis.staging.internal
  redisPassword: staging-redis#pass
  brokerHost: mq.staging.internal
  brokerPassword: staging broker pass
  s3Key: staging-access-key
  s3Secret: staging-secret-key
  apiToken: staging-api-token
---
apiVersion: v1
kind: Secret
metadata:
  name: prod
  labels:
    example: ten-apps
stringData:
  env: prod
  dbHost: db.prod.internal
  dbUser: apps_prod
  dbPassword: prod/p@ssword
  redisHost: redis.prod.internal
  redisPassword: prod-redis#pass
  brokerHost: mq.prod.internal
  brokerPassword: prod broker pass
  s3Key: prod-access-key
  s3Secret: prod-secret-key
  apiToken: prod-api-token
