# Written by "make generate". Do not edit.
apiVersion: v1
kind: ConfigMap
metadata:
  name: app-env
  labels:
    example: ten-apps
data:
  APP_NAME: "{@name}"
  ENVIRONMENT: "{env}"
  PUBLIC_URL: https://{app}.{env}.{domain}
  CALLBACK_URL: "{PUBLIC_URL}/oauth/callback"
  DB_HOST: "{dbHost}"
  DB_PORT: "{dbPort|default=5432}"
  DB_NAME: "{app}"
  DB_USER: "{dbUser}"
  DB_PASSWORD: "{dbPassword}"
  DATABASE_URL: postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}
  JDBC_URL: jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}
  REDIS_URL: redis://:{redisPassword|urlencode}@{redisHost}:6379
  REDIS_PREFIX: "{app}:{env}:"
  BROKER_URL: amqp://{app}:{brokerPassword|urlencode}@{brokerHost}/{env}
  BROKER_QUEUE: "{env}.{app}.jobs"
  S3_BUCKET: "{env}-{app}-uploads"
  S3_ACCESS_KEY: "{s3Key}"
  S3_SECRET_KEY: "{s3Secret}"
  S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}'
  SMTP_HOST: "{smtpHost}"
  SMTP_PASSWORD: "{common/smtpPassword}"
  SMTP_URL: smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}
  MAIL_FROM: "{app}@{domain}"
  SENTRY_DSN: https://{sentryKey}@sentry.{domain}/{app}
  LICENCE_KEY: "{licenceKey}"
  API_TOKEN: "{apiToken}"
  API_AUTHORIZATION: Bearer {apiToken}
  REGISTRY_LOGIN: "{registryUser}:{registryPassword}"
  REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}"
  METRICS_PREFIX: "{env|upper}_{app|upper}"
