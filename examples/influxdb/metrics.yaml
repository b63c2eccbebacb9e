# A bucket, a token that can write only to it, and the variables that an application wants.
# They use the Config "default", which "make dev" provides.
apiVersion: influxdb.kubetrail.io/v1beta1
kind: Bucket
metadata:
  name: metrics
spec:
  description: Readings from the shop's sensors
  secondsTtl: 2592000 # 30 days
---
apiVersion: influxdb.kubetrail.io/v1beta1
kind: Token
metadata:
  name: metrics-writer
spec:
  secretName: metrics-writer
  permissions:
    - {permissionType: write, resourceType: buckets, resourceName: metrics}
  rotation:
    everySeconds: 604800 # a week
---
apiVersion: v1
kind: Secret
metadata:
  name: sensors
  annotations:
    fancycrets.secretSource.0: metrics-writer
    fancycrets.secretFormat.WRITE_URL: "{url}/api/v2/write?org={org|urlencode}&bucket=metrics"
    fancycrets.secretFormat.AUTHORIZATION: "Token {token}"
