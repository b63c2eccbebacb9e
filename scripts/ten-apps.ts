// The example of 10 apps × 3 environments × 30 keys, made from four source Secrets.

const APPS = "accounts billing cart catalog checkout gateway mailer reviews search shipping".split(
  " ",
);
const ENVIRONMENTS = ["dev", "staging", "prod"];

function secret(name: string, fields: object, annotations?: object): object {
  const metadata = { name, labels: { example: "ten-apps" }, annotations };
  return { apiVersion: "v1", kind: "Secret", metadata, ...fields };
}

export function sources(): object[] {
  const common = {
    domain: "example.test",
    smtpHost: "smtp.example.test",
    smtpUser: "mailer@example.test",
    smtpPassword: "not/a:real+password",
    sentryKey: "not-a-real-sentry-key",
    licenceKey: "not-a-real-licence",
    registryUser: "robot",
    registryPassword: "not-a-real-registry-password",
  };
  const environment = (env: string): object => ({
    env,
    dbHost: `db.${env}.internal`,
    dbUser: `apps_${env}`,
    dbPassword: `${env}/p@ssword`,
    redisHost: `redis.${env}.internal`,
    redisPassword: `${env}-redis#pass`,
    brokerHost: `mq.${env}.internal`,
    brokerPassword: `${env} broker pass`,
    s3Key: `${env}-access-key`,
    s3Secret: `${env}-secret-key`,
    apiToken: `${env}-api-token`,
  });
  return [
    secret("common", { stringData: common }),
    ...ENVIRONMENTS.map((env) => secret(env, { stringData: environment(env) })),
  ];
}

export function targets(): object[] {
  return APPS.flatMap((app) =>
    ENVIRONMENTS.map((env) =>
      secret(
        `${app}-${env}`,
        {},
        {
          "fancycrets.secretSource.0": "common",
          "fancycrets.secretSource.1": env,
          "chandler.dev/template-from": "app-env",
          "chandler.dev/var.app": app,
        },
      ),
    ),
  );
}

export function library(): object[] {
  const metadata = { name: "app-env", labels: { example: "ten-apps" } };
  return [{ apiVersion: "v1", kind: "ConfigMap", metadata, data: templates() }];
}

function templates(): Record<string, string> {
  return {
    APP_NAME: "{@name}",
    ENVIRONMENT: "{env}",
    PUBLIC_URL: "https://{app}.{env}.{domain}",
    CALLBACK_URL: "{PUBLIC_URL}/oauth/callback",
    DB_HOST: "{dbHost}",
    DB_PORT: "{dbPort|default=5432}",
    DB_NAME: "{app}",
    DB_USER: "{dbUser}",
    DB_PASSWORD: "{dbPassword}",
    DATABASE_URL: "postgres://{dbUser}:{dbPassword|urlencode}@{dbHost}:{DB_PORT}/{DB_NAME}",
    JDBC_URL: "jdbc:postgresql://{dbHost}:{DB_PORT}/{DB_NAME}",
    REDIS_URL: "redis://:{redisPassword|urlencode}@{redisHost}:6379",
    REDIS_PREFIX: "{app}:{env}:",
    BROKER_URL: "amqp://{app}:{brokerPassword|urlencode}@{brokerHost}/{env}",
    BROKER_QUEUE: "{env}.{app}.jobs",
    S3_BUCKET: "{env}-{app}-uploads",
    S3_ACCESS_KEY: "{s3Key}",
    S3_SECRET_KEY: "{s3Secret}",
    S3_CONFIG: '{{"accessKey": {s3Key|json}, "secretKey": {s3Secret|json}}}',
    SMTP_HOST: "{smtpHost}",
    SMTP_PASSWORD: "{common/smtpPassword}",
    SMTP_URL: "smtps://{smtpUser|urlencode}:{smtpPassword|urlencode}@{smtpHost}",
    MAIL_FROM: "{app}@{domain}",
    SENTRY_DSN: "https://{sentryKey}@sentry.{domain}/{app}",
    LICENCE_KEY: "{licenceKey}",
    API_TOKEN: "{apiToken}",
    API_AUTHORIZATION: "Bearer {apiToken}",
    REGISTRY_LOGIN: "{registryUser}:{registryPassword}",
    REGISTRY_AUTH: "{REGISTRY_LOGIN|base64}",
    METRICS_PREFIX: "{env|upper}_{app|upper}",
  };
}
