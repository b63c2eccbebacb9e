# Written by "make generate". Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresqls.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: PostgreSql
    plural: postgresqls
    singular: postgresql
    shortNames:
      - pg
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: version
          type: integer
          jsonPath: .spec.options.version
        - name: encrypted
          type: boolean
          jsonPath: .spec.options.encryption
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A PostgreSql add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  type: object
                  properties:
                    version:
                      type: integer
                      description: "The version without its dots: 17, 84 for 8.4, 724 for 7.2.4."
                    encryption:
                      type: boolean
                      description: Encrypt at rest. It applies only at creation.
                  required:
                    - version
                    - encryption
                allowMigration:
                  description: Migrate when the plan, region or version differs. The database is read-only meanwhile, and its connection details change.
                  type: boolean
              required:
                - organisation
                - instance
                - options
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mysqls.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: MySql
    plural: mysqls
    singular: mysql
    shortNames:
      - my
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: version
          type: integer
          jsonPath: .spec.options.version
        - name: encrypted
          type: boolean
          jsonPath: .spec.options.encryption
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A MySql add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  type: object
                  properties:
                    version:
                      type: integer
                      description: "The version without its dots: 17, 84 for 8.4, 724 for 7.2.4."
                    encryption:
                      type: boolean
                      description: Encrypt at rest. It applies only at creation.
                  required:
                    - version
                    - encryption
                allowMigration:
                  description: Migrate when the plan, region or version differs. The database is read-only meanwhile, and its connection details change.
                  type: boolean
              required:
                - organisation
                - instance
                - options
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: redis.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Redis
    plural: redis
    singular: redis
    shortNames:
      - r
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: version
          type: integer
          jsonPath: .spec.options.version
        - name: encrypted
          type: boolean
          jsonPath: .spec.options.encryption
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Redis add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  type: object
                  properties:
                    version:
                      type: integer
                      description: "The version without its dots: 17, 84 for 8.4, 724 for 7.2.4."
                    encryption:
                      type: boolean
                      description: Encrypt at rest. It applies only at creation.
                  required:
                    - version
                    - encryption
                allowMigration:
                  description: Migrate when the plan, region or version differs. The database is read-only meanwhile, and its connection details change.
                  type: boolean
              required:
                - organisation
                - instance
                - options
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mongodbs.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: MongoDb
    plural: mongodbs
    singular: mongodb
    shortNames:
      - mo
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: version
          type: integer
          jsonPath: .spec.options.version
        - name: encrypted
          type: boolean
          jsonPath: .spec.options.encryption
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A MongoDb add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  type: object
                  properties:
                    version:
                      type: integer
                      description: "The version without its dots: 17, 84 for 8.4, 724 for 7.2.4."
                    encryption:
                      type: boolean
                      description: Encrypt at rest. It applies only at creation.
                  required:
                    - version
                    - encryption
                allowMigration:
                  description: Migrate when the plan, region or version differs. The database is read-only meanwhile, and its connection details change.
                  type: boolean
              required:
                - organisation
                - instance
                - options
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: elasticsearches.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: ElasticSearch
    plural: elasticsearches
    singular: elasticsearch
    shortNames:
      - es
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: version
          type: integer
          jsonPath: .spec.options.version
        - name: encrypted
          type: boolean
          jsonPath: .spec.options.encryption
        - name: kibana
          type: boolean
          jsonPath: .spec.options.kibana
        - name: apm
          type: boolean
          jsonPath: .spec.options.apm
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A ElasticSearch add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  type: object
                  properties:
                    version:
                      type: integer
                      description: "The version without its dots: 17, 84 for 8.4, 724 for 7.2.4."
                    encryption:
                      type: boolean
                      description: Encrypt at rest. It applies only at creation.
                    kibana:
                      type: boolean
                      description: Also run Kibana. It applies only at creation.
                    apm:
                      type: boolean
                      description: Also run APM. It applies only at creation.
                  required:
                    - version
                    - encryption
                    - kibana
                    - apm
                allowMigration:
                  description: Migrate when the plan, region or version differs. The database is read-only meanwhile, and its connection details change.
                  type: boolean
              required:
                - organisation
                - instance
                - options
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pulsars.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Pulsar
    plural: pulsars
    singular: pulsar
    shortNames:
      - pulse
      - pul
    categories:
      - chandler
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Pulsar add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                  required:
                    - region
              required:
                - organisation
                - instance
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kvs.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: KV
    plural: kvs
    singular: kv
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A KV add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                  required:
                    - region
              required:
                - organisation
                - instance
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configproviders.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: ConfigProvider
    plural: configproviders
    singular: configprovider
    shortNames:
      - cp
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A ConfigProvider add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                variables:
                  description: These win over variablesFrom. With neither, the add-on keeps the variables that it has.
                  type: object
                  additionalProperties:
                    type: string
                variablesFrom:
                  description: Secrets to take variables from; the last wins.
                  type: array
                  items:
                    type: object
                    properties:
                      secretRef:
                        type: object
                        properties:
                          name:
                            type: string
                          namespace:
                            description: Another namespace needs chandler.dev/share-with.
                            type: string
                        required:
                          - name
                      keys:
                        description: "Variables, and the key that gives each. Default: every key, under its own name."
                        type: object
                        additionalProperties:
                          type: string
                    required:
                      - secretRef
              required:
                - organisation
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: metabases.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Metabase
    plural: metabases
    singular: metabase
    shortNames:
      - mb
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: url
          type: string
          jsonPath: .status.url
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Metabase add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: keycloaks.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Keycloak
    plural: keycloaks
    singular: keycloak
    shortNames:
      - kc
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: url
          type: string
          jsonPath: .status.url
        - name: admin_url
          type: string
          jsonPath: .status.admin_url
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Keycloak add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: matomos.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Matomo
    plural: matomos
    singular: matomo
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: url
          type: string
          jsonPath: .status.url
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Matomo add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: otoroshis.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Otoroshi
    plural: otoroshis
    singular: otoroshi
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: url
          type: string
          jsonPath: .status.url
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Otoroshi add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cellars.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Cellar
    plural: cellars
    singular: cellar
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: url
          type: string
          jsonPath: .status.url
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Cellar add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: azimutts.api.clever-cloud.com
spec:
  group: api.clever-cloud.com
  scope: Namespaced
  names:
    kind: Azimutt
    plural: azimutts
    singular: azimutt
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organisation
          type: string
          jsonPath: .spec.organisation
        - name: addon
          type: string
          jsonPath: .status.addon
        - name: region
          type: string
          jsonPath: .spec.instance.region
        - name: instance
          type: string
          jsonPath: .spec.instance.plan
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Azimutt add-on at Clever Cloud, and a Secret with its variables.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                organisation:
                  type: string
                  description: "The add-on's owner: orga_<uuid> or user_<uuid>."
                secretName:
                  description: "The Secret for the add-on's variables. Default: <name>-secrets."
                  type: string
                instance:
                  type: object
                  properties:
                    region:
                      type: string
                      description: A zone of the catalogue, such as par.
                    plan:
                      type: string
                      description: A plan's slug, name or id.
                  required:
                    - region
                    - plan
                options:
                  default: {}
                  type: object
                  properties: {}
              required:
                - organisation
                - instance
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                addon:
                  description: The add-on's id.
                  nullable: true
                  type: string
                organisation:
                  description: The organisation that has the add-on, or to which its create was sent.
                  type: string
                plan:
                  description: The slug of the add-on's current plan.
                  type: string
                planId:
                  type: string
                region:
                  type: string
                version:
                  description: A database's current version.
                  type: string
                features:
                  description: Whether a database has encryption, kibana and apm.
                  type: object
                  additionalProperties:
                    type: boolean
                variables:
                  description: The names of a ConfigProvider's variables that Chandler set, and so may remove.
                  type: array
                  items:
                    type: string
                secretName:
                  type: string
                url:
                  description: The add-on's URL, for the kinds that have one.
                  nullable: true
                  type: string
                admin_url:
                  description: Keycloak's admin console.
                  nullable: true
                  type: string
                migration:
                  description: The last migration that Chandler asked for.
                  type: object
                  properties:
                    target:
                      type: string
                      description: The plan, region and version that were asked for.
                    state:
                      type: string
                      description: REQUESTED, RUNNING, RECOVERING, OK, FAILED, ABORTED or RECOVERED.
                    id:
                      type: string
                    step:
                      description: The latest step.
                      type: string
                    previousId:
                      description: The id of the previous migration, to tell a new one from it.
                      type: string
                  required:
                    - target
                    - state
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.organisation) || self.spec.organisation in [oldSelf.status.organisation, oldSelf.spec.organisation]"
              message: spec.organisation cannot change once there is an add-on; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configs.influxdb.kubetrail.io
spec:
  group: influxdb.kubetrail.io
  scope: Namespaced
  names:
    kind: Config
    plural: configs
    singular: config
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: organization
          type: string
          jsonPath: .spec.orgName
        - name: version
          type: string
          jsonPath: .status.version
        - name: address
          type: string
          jsonPath: .spec.addr
          priority: 1
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: How to reach an InfluxDB 2 server, and with which token.
          type: object
          properties:
            spec:
              default: {}
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                addr:
                  default: http://influxdb2.influxdb2-system.svc.cluster.local
                  description: "The server's URL. Default: http://influxdb2.influxdb2-system.svc.cluster.local."
                  type: string
                orgName:
                  default: influxdata
                  description: "The organization that Buckets and Tokens go in. Default: influxdata."
                  type: string
                tokenSecretName:
                  default: influxdb-token
                  description: 'The Secret whose key "token" is the credential. Default: influxdb-token.'
                  type: string
                tokenSecretNamespace:
                  description: "Another namespace needs chandler.dev/share-with on the Secret. Default: this one."
                  type: string
                caBundle:
                  description: PEM certificates to trust beside the usual ones.
                  type: string
                caSecretName:
                  description: A Secret here whose key "ca.crt" has such certificates.
                  type: string
                allowBuckets:
                  description: Let Buckets name this Config. The one named default always does.
                  type: boolean
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                reachable:
                  description: Whether InfluxDB 2 answers at the address.
                  type: boolean
                version:
                  description: The server's version.
                  type: string
                tokenAccepted:
                  description: Absent while the token cannot be tried.
                  type: boolean
                copyOf:
                  description: The Secret of the Token whose value the Config's own Secret has.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: organizations.influxdb.kubetrail.io
spec:
  group: influxdb.kubetrail.io
  scope: Namespaced
  names:
    kind: Organization
    plural: organizations
    singular: organization
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Status
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: id
          type: string
          jsonPath: .status.id
          priority: 1
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: An organization in InfluxDB.
          type: object
          properties:
            spec:
              default: {}
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                configName:
                  default: default
                  description: "The Config to use, in this namespace. Default: default."
                  type: string
                name:
                  description: "The name in InfluxDB, which cannot change once the resource exists. Default: the object's."
                  type: string
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                phase:
                  description: pending, ready or terminating.
                  type: string
                reason:
                  description: The reason for the phase.
                  type: string
                message:
                  description: The message for the phase.
                  type: string
                id:
                  description: The resource's id in InfluxDB.
                  type: string
                orgId:
                  description: The id of its organization.
                  type: string
                addr:
                  description: The address of the server on which the resource was last seen.
                  type: string
                createdAt:
                  description: When an organization or a bucket was created, to tell it from another with the same id.
                  type: string
                inherited:
                  description: The resource was taken over by name from influxdb-operator.
                  type: boolean
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || (!has(oldSelf.status.id) && (!has(oldSelf.status.creation) || oldSelf.status.creation != 'Requested')) || (has(self.spec.name) && self.spec.name != '' ? self.spec.name : self.metadata.name) == (has(oldSelf.spec.name) && oldSelf.spec.name != '' ? oldSelf.spec.name : oldSelf.metadata.name)"
              message: spec.name cannot change once it exists in InfluxDB; make another object instead
            - rule: oldSelf.hasValue() || self.metadata.name != 'influxdata'
              optionalOldSelf: true
              message: the name influxdata is reserved for the server's own organization; choose another
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: buckets.influxdb.kubetrail.io
spec:
  group: influxdb.kubetrail.io
  scope: Namespaced
  names:
    kind: Bucket
    plural: buckets
    singular: bucket
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Status
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: id
          type: string
          jsonPath: .status.id
          priority: 1
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: A bucket in the organization of a Config.
          type: object
          properties:
            spec:
              default: {}
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                configName:
                  default: default
                  description: "The Config to use. Any other must set allowBuckets. Default: default."
                  type: string
                name:
                  description: "The name in InfluxDB, which cannot change once the resource exists. Default: the object's."
                  type: string
                description:
                  description: The description in InfluxDB. If unset, one that was set there is kept.
                  type: string
                secondsTtl:
                  description: "How long data is kept: 0 for ever, or 3600 or more. Lowering it destroys data. Unset, a new bucket keeps data for ever, and a retention that was set in InfluxDB stays."
                  type: integer
                  maximum: 9223372036
                  format: int64
                  x-kubernetes-validations:
                    - rule: self == 0 || self >= 3600
                      message: "secondsTtl must be 0 (for ever) or at least 3600: InfluxDB cannot keep data for under an hour"
                enforceRetention:
                  description: Also shorten a retention that was made longer in InfluxDB. That destroys data.
                  type: boolean
                dbrp:
                  description: The names by which 1.x clients reach the bucket.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      database:
                        type: string
                        minLength: 1
                        description: The database, to a 1.x client.
                      retentionPolicy:
                        default: autogen
                        description: "The retention policy, to a 1.x client. Default: autogen."
                        type: string
                      default:
                        description: Serve requests that name no retention policy.
                        type: boolean
                    required:
                      - database
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                phase:
                  description: pending, ready or terminating.
                  type: string
                reason:
                  description: The reason for the phase.
                  type: string
                message:
                  description: The message for the phase.
                  type: string
                id:
                  description: The resource's id in InfluxDB.
                  type: string
                orgId:
                  description: The id of its organization.
                  type: string
                addr:
                  description: The address of the server on which the resource was last seen.
                  type: string
                createdAt:
                  description: When an organization or a bucket was created, to tell it from another with the same id.
                  type: string
                inherited:
                  description: The resource was taken over by name from influxdb-operator.
                  type: boolean
                secondsTtl:
                  description: The last spec.secondsTtl that was acted on.
                  type: integer
                description:
                  description: The description that Chandler has set.
                  type: string
                createdDbrp:
                  description: The mappings that Chandler created, and so may remove.
                  type: array
                  items:
                    type: string
                dbrp:
                  description: Replaced by createdDbrp at the next reconcile.
                  type: array
                  items:
                    type: string
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || (!has(oldSelf.status.id) && (!has(oldSelf.status.creation) || oldSelf.status.creation != 'Requested')) || (has(self.spec.name) && self.spec.name != '' ? self.spec.name : self.metadata.name) == (has(oldSelf.spec.name) && oldSelf.spec.name != '' ? oldSelf.spec.name : oldSelf.metadata.name)"
              message: spec.name cannot change once it exists in InfluxDB; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tokens.influxdb.kubetrail.io
spec:
  group: influxdb.kubetrail.io
  scope: Namespaced
  names:
    kind: Token
    plural: tokens
    singular: token
    shortNames: []
    categories:
      - chandler
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Status
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: id
          type: string
          jsonPath: .status.id
          priority: 1
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: An API token in the organization of a Config, and a Secret that has it.
          type: object
          properties:
            spec:
              default: {}
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The id of an existing external resource to take over.
                  type: string
                configName:
                  default: default
                  description: "The Config to use, in this namespace. Default: default."
                  type: string
                secretName:
                  description: "The Secret for the token. Default: the one that it has, else <name>-<first 5 digits of its uid>."
                  type: string
                permissions:
                  description: Changing them rotates the token.
                  type: array
                  items:
                    type: object
                    properties:
                      permissionType:
                        description: write does not imply read.
                        type: string
                        enum:
                          - read
                          - write
                      resourceType:
                        description: The type of resource that the permission covers.
                        type: string
                        enum:
                          - annotations
                          - authorizations
                          - buckets
                          - checks
                          - dashboards
                          - dbrp
                          - documents
                          - labels
                          - notebooks
                          - notificationEndpoints
                          - notificationRules
                          - orgs
                          - remotes
                          - replications
                          - scrapers
                          - secrets
                          - sources
                          - tasks
                          - telegrafs
                          - users
                          - variables
                          - views
                          - flows
                          - functions
                          - subscriptions
                      resourceName:
                        description: "Only the resource of this name in InfluxDB. Default: all in the organization."
                        type: string
                      instanceWide:
                        description: All of that type, in every organization.
                        type: boolean
                    required:
                      - permissionType
                      - resourceType
                rotation:
                  type: object
                  properties:
                    everySeconds:
                      description: "Replace a credential of this age. Default: never."
                      type: integer
                      minimum: 60
                    overlapSeconds:
                      description: "The least time that a replaced credential keeps working. It is revoked once no pod can hold it. 0 revokes it at once, whoever holds it. Default: 600."
                      type: integer
                      minimum: 0
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                phase:
                  description: pending, ready or terminating.
                  type: string
                reason:
                  description: The reason for the phase.
                  type: string
                message:
                  description: The message for the phase.
                  type: string
                id:
                  description: The resource's id in InfluxDB.
                  type: string
                orgId:
                  description: The id of its organization.
                  type: string
                addr:
                  description: The address of the server on which the resource was last seen.
                  type: string
                createdAt:
                  description: When an organization or a bucket was created, to tell it from another with the same id.
                  type: string
                inherited:
                  description: The resource was taken over by name from influxdb-operator.
                  type: boolean
                data:
                  description: tokenId is the same as id.
                  type: object
                  additionalProperties:
                    type: string
                secretName:
                  description: The Secret that has the credential.
                  type: string
                formerSecrets:
                  description: Secrets that got it under an earlier spec.secretName, and are no longer updated.
                  type: array
                  items:
                    type: string
                sharedWith:
                  description: The namespaces and patterns that its Secret was last shared with.
                  type: array
                  items:
                    type: string
                issuedAt:
                  description: When the credential was put in the Secret.
                  type: string
                  format: date-time
                minting:
                  description: Set from just before a new token is requested until it is in the Secret.
                  type: object
                  properties:
                    request:
                      description: The value of chandler.dev/rotate-at that it answers.
                      type: string
                    orgId:
                      type: string
                      description: The organization that is asked.
                  required:
                    - orgId
                previous:
                  description: Replaced credentials that have yet to be revoked.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: Its id in the service.
                      replacedAt:
                        description: When its overlap began. Without it, at the next rotation.
                        type: string
                        format: date-time
                      formerSecrets:
                        description: Secrets that got it under an earlier spec.secretName, and are no longer updated.
                        type: array
                        items:
                          type: string
                      sharedWith:
                        description: The namespaces and patterns that its Secret was last shared with.
                        type: array
                        items:
                          type: string
                      changes:
                        description: When each Secret, by uid, got a newer value. Older pods may hold this one.
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            time:
                              type: number
                            resourceVersion:
                              type: string
                          required:
                            - resourceVersion
                    required:
                      - id
                holders:
                  description: The first 20 objects of this namespace that may hold a replaced credential.
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                        description: Such as Deployment, Job, Pod or Secret.
                      name:
                        type: string
                        description: Its name, in this namespace.
                      pods:
                        description: Some of its pods that may hold the credential.
                        type: array
                        items:
                          type: string
                      fix:
                        type: string
                        description: What makes it drop the credential.
                    required:
                      - kind
                      - name
                      - fix
                losses:
                  description: How often in a row a new credential was soon lost.
                  type: integer
                lastHandledRotateAt:
                  description: The last value of the annotation chandler.dev/rotate-at that was acted on.
                  type: string
                pendingRotateAt:
                  description: A value of that annotation that waits. A later revoke-now does not apply to it.
                  type: string
                lastHandledRevokeNow:
                  description: The last value of the annotation chandler.dev/revoke-now that was acted on.
                  type: string
                orphaned:
                  description: Tokens that have yet to be revoked on a server that the Config no longer names.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: Its id in the service.
                      replacedAt:
                        type: string
                        format: date-time
                        description: When its overlap began.
                      formerSecrets:
                        description: Secrets that got it under an earlier spec.secretName, and are no longer updated.
                        type: array
                        items:
                          type: string
                      sharedWith:
                        description: The namespaces and patterns that its Secret was last shared with.
                        type: array
                        items:
                          type: string
                      changes:
                        description: When each Secret, by uid, got a newer value. Older pods may hold this one.
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            time:
                              type: number
                            resourceVersion:
                              type: string
                          required:
                            - resourceVersion
                      addr:
                        type: string
                        description: The address of its server.
                    required:
                      - id
                      - replacedAt
                      - addr
                inheritedPermissions:
                  description: A digest of the spec at take-over or adoption. While it matches, the token is left as it is.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresservers.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: PostgresServer
    plural: postgresservers
    singular: postgresserver
    shortNames:
      - pgserver
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: version
          type: string
          jsonPath: .status.version
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: How to reach a PostgreSQL server as its administrator.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                secretName:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: "The administrator's Secret: host, username and password, and optionally port, database and ca.crt."
                sslMode:
                  default: verify-full
                  description: "As in libpq, for Chandler and for applications. Default: verify-full."
                  type: string
                  enum:
                    - verify-full
                    - verify-ca
                    - require
                    - disable
                passwordEncoding:
                  default: Scram
                  description: "Plain is for a server that refuses SCRAM verifiers, and may reach its log. Default: Scram."
                  type: string
                  enum:
                    - Scram
                    - Plain
                applicationAddress:
                  description: "Where applications connect, such as a PgBouncer. Default: the administrator's address."
                  type: object
                  properties:
                    host:
                      type: string
                      minLength: 1
                      description: A host name or an IP address.
                    port:
                      default: 5432
                      description: "Default: 5432."
                      type: integer
                      minimum: 1
                      maximum: 65535
                  required:
                    - host
                allowAdoption:
                  description: Existing databases that another namespace may adopt.
                  type: array
                  items:
                    type: object
                    properties:
                      database:
                        type: string
                        description: Its name in PostgreSQL.
                      namespace:
                        type: string
                        description: The namespace that may adopt it.
                    required:
                      - database
                      - namespace
              required:
                - secretName
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                version:
                  description: The server's version.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresdatabases.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: PostgresDatabase
    plural: postgresdatabases
    singular: postgresdatabase
    shortNames:
      - pgdb
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: server
          type: string
          jsonPath: .spec.server
        - name: database
          type: string
          jsonPath: .status.id
          priority: 1
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A database on a PostgresServer.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  default: Retain
                  description: "Delete drops the database and its data together with this object. Default: Retain."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The name of an existing database to take over.
                  type: string
                server:
                  type: string
                  maxLength: 317
                  pattern: ^([a-z0-9][-a-z0-9]*\/)?[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: A PostgresServer, as name or namespace/name. Fixed once the database exists.
              required:
                - server
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                adopted:
                  description: The value of spec.adopt that was acted on.
                  type: string
                creation:
                  description: Requested from just before a create is sent until its result is seen. Refused if the service rejected it.
                  type: string
                  enum:
                    - Requested
                    - Refused
                id:
                  description: Its name in PostgreSQL.
                  type: string
                ownerRole:
                  description: The role that owns it, and that cannot log in.
                  type: string
                markedUid:
                  description: The uid that was put in the comment of that role.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.id) || self.spec.server == oldSelf.spec.server"
              message: spec.server cannot change once it exists in PostgreSQL; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresusers.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: PostgresUser
    plural: postgresusers
    singular: postgresuser
    shortNames:
      - pguser
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: database
          type: string
          jsonPath: .spec.database
        - name: access
          type: string
          jsonPath: .spec.access
        - name: issued
          type: date
          jsonPath: .status.issuedAt
        - name: login
          type: string
          jsonPath: .status.id
          priority: 1
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Access to a PostgresDatabase, and a Secret with its credentials.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                database:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: A PostgresDatabase of this namespace. Fixed once a login exists.
                access:
                  default: ReadWrite
                  description: "Only an Owner may change the schema. Default: ReadWrite."
                  type: string
                  enum:
                    - Owner
                    - ReadWrite
                    - ReadOnly
                secretName:
                  description: "The Secret for the credentials. Default: the object's name."
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                rotation:
                  type: object
                  properties:
                    everySeconds:
                      description: "Replace a credential of this age. Default: never."
                      type: integer
                      minimum: 60
                    overlapSeconds:
                      description: "The least time that a replaced credential keeps working. It is revoked once no pod can hold it. 0 revokes it at once, whoever holds it. Default: 600."
                      type: integer
                      minimum: 0
                deletionPolicy:
                  description: "Delete drains and locks the logins. Retain leaves them and the Secret. Default: Delete."
                  type: string
                  enum:
                    - Delete
                    - Retain
              required:
                - database
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                id:
                  description: The login that the Secret has.
                  type: string
                binding:
                  description: For the Service Binding specification.
                  type: object
                  properties:
                    name:
                      type: string
                      description: The Secret.
                  required:
                    - name
                secretName:
                  description: The Secret that has the credential.
                  type: string
                formerSecrets:
                  description: Secrets that got it under an earlier spec.secretName, and are no longer updated.
                  type: array
                  items:
                    type: string
                sharedWith:
                  description: The namespaces and patterns that its Secret was last shared with.
                  type: array
                  items:
                    type: string
                issuedAt:
                  description: When the credential was put in the Secret.
                  type: string
                  format: date-time
                minting:
                  description: Set from just before a new credential is requested until it is in the Secret.
                  type: object
                  properties:
                    request:
                      description: The value of chandler.dev/rotate-at that it answers.
                      type: string
                previous:
                  description: Replaced credentials that have yet to be revoked.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: Its id in the service.
                      replacedAt:
                        description: When its overlap began. Without it, at the next rotation.
                        type: string
                        format: date-time
                      formerSecrets:
                        description: Secrets that got it under an earlier spec.secretName, and are no longer updated.
                        type: array
                        items:
                          type: string
                      sharedWith:
                        description: The namespaces and patterns that its Secret was last shared with.
                        type: array
                        items:
                          type: string
                      changes:
                        description: When each Secret, by uid, got a newer value. Older pods may hold this one.
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            time:
                              type: number
                            resourceVersion:
                              type: string
                          required:
                            - resourceVersion
                    required:
                      - id
                holders:
                  description: The first 20 objects of this namespace that may hold a replaced credential.
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                        description: Such as Deployment, Job, Pod or Secret.
                      name:
                        type: string
                        description: Its name, in this namespace.
                      pods:
                        description: Some of its pods that may hold the credential.
                        type: array
                        items:
                          type: string
                      fix:
                        type: string
                        description: What makes it drop the credential.
                    required:
                      - kind
                      - name
                      - fix
                losses:
                  description: How often in a row a new credential was soon lost.
                  type: integer
                lastHandledRotateAt:
                  description: The last value of the annotation chandler.dev/rotate-at that was acted on.
                  type: string
                pendingRotateAt:
                  description: A value of that annotation that waits. A later revoke-now does not apply to it.
                  type: string
                lastHandledRevokeNow:
                  description: The last value of the annotation chandler.dev/revoke-now that was acted on.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.id) || self.spec.database == oldSelf.spec.database"
              message: spec.database cannot change once it exists in PostgreSQL; make another object instead
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: terraformmodules.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: TerraformModule
    plural: terraformmodules
    singular: terraformmodule
    shortNames:
      - tfm
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: phase
          type: string
          jsonPath: .status.phase
        - name: plan
          type: string
          jsonPath: .status.plan.id
        - name: resources
          type: integer
          jsonPath: .status.state.resources
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Terraform module that is kept applied, and a Secret with its outputs.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The name of an existing state Secret to adopt, such as one that a deleted object retained.
                  type: string
                source:
                  type: object
                  properties:
                    inline:
                      description: Files by name, such as main.tf or modules/db/main.tf.
                      type: object
                      additionalProperties:
                        type: string
                    configMapRef:
                      description: A ConfigMap whose keys are the files.
                      type: object
                      properties:
                        name:
                          type: string
                          description: The name of an object in this namespace.
                      required:
                        - name
                    git:
                      description: A git repository. Its submodules are fetched too.
                      type: object
                      properties:
                        url:
                          type: string
                          description: "The repository's URL: https, http, ssh or git."
                        ref:
                          description: "A branch, a tag or a commit id. Default: HEAD."
                          type: string
                        secretRef:
                          description: A Secret with username and password, or identity and known_hosts.
                          type: object
                          properties:
                            name:
                              type: string
                              description: The name of an object in this namespace.
                          required:
                            - name
                      required:
                        - url
                    archive:
                      description: A tar, tar.gz or zip archive.
                      type: object
                      properties:
                        url:
                          type: string
                          description: "The archive's URL: https, http, or oci://HOST/REPOSITORY:TAG."
                        secretRef:
                          description: For oci://, a Secret with username and password, or of type kubernetes.io/dockerconfigjson.
                          type: object
                          properties:
                            name:
                              type: string
                              description: The name of an object in this namespace.
                          required:
                            - name
                        plainHttp:
                          description: For oci://, reach the registry without TLS.
                          type: boolean
                        sha256:
                          description: The archive's SHA-256. Any other content is refused.
                          type: string
                      required:
                        - url
                    path:
                      description: "The module's folder in the source. Default: the source's root."
                      type: string
                  x-kubernetes-validations:
                    - rule: "[has(self.inline), has(self.configMapRef), has(self.git), has(self.archive)].exists_one(set, set)"
                      message: set exactly one of inline, configMapRef, git, archive
                vars:
                  description: Variables that the module declares, of any type. These override varsFrom.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                varsFrom:
                  description: Secrets and ConfigMaps to read variables from. A later entry overrides an earlier one.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      secretRef:
                        description: A Secret to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The Secret's name.
                          namespace:
                            description: The Secret's namespace. A Secret in another namespace needs chandler.dev/share-with.
                            type: string
                        required:
                          - name
                      configMapRef:
                        description: A ConfigMap to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
                      keys:
                        description: "A map from each variable to the key that has its value. Default: every key, under its own name."
                        type: object
                        additionalProperties:
                          type: string
                      json:
                        description: The variables whose text is JSON, such as a list.
                        type: array
                        items:
                          type: string
                    x-kubernetes-validations:
                      - rule: "[has(self.secretRef), has(self.configMapRef)].exists_one(set, set)"
                        message: set exactly one of secretRef, configMapRef
                env:
                  description: Environment variables. These override envFrom.
                  type: object
                  additionalProperties:
                    type: string
                envFrom:
                  description: Secrets and ConfigMaps to read environment variables from, such as providers' credentials. A later entry overrides an earlier one.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      secretRef:
                        description: A Secret to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The Secret's name.
                          namespace:
                            description: The Secret's namespace. A Secret in another namespace needs chandler.dev/share-with.
                            type: string
                        required:
                          - name
                      configMapRef:
                        description: A ConfigMap to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
                      keys:
                        description: "A map from each variable to the key that has its value. Default: every key, under its own name."
                        type: object
                        additionalProperties:
                          type: string
                    x-kubernetes-validations:
                      - rule: "[has(self.secretRef), has(self.configMapRef)].exists_one(set, set)"
                        message: set exactly one of secretRef, configMapRef
                approval:
                  description: "Which plans are applied without approval: none (Manual), all (Auto), or those that only create, update, move and import (NonDestructive, the default)."
                  type: string
                  enum:
                    - Manual
                    - Auto
                    - NonDestructive
                drift:
                  type: object
                  properties:
                    interval:
                      description: "How often to plan again. Default: 1h."
                      type: string
                      maxLength: 30
                      pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                    policy:
                      description: "What to do about drift: Report it, Correct it (subject to spec.approval), or Ignore it. Default: Report."
                      type: string
                      enum:
                        - Report
                        - Correct
                        - Ignore
                outputs:
                  type: object
                  properties:
                    secretName:
                      description: "The Secret for the outputs. Default: <name>-outputs."
                      type: string
                    keys:
                      description: "A map from each key of the Secret to the output that has its value. Default: every output, under its own name."
                      type: object
                      additionalProperties:
                        type: string
                state:
                  type: object
                  properties:
                    secretName:
                      description: "The Secret for the state. It cannot change once the state exists. Default: <name>-tfstate."
                      type: string
                      maxLength: 240
                    backend:
                      description: "Where the state is stored: in a Secret (the default), or in the backend that the Module declares."
                      type: string
                      enum:
                        - Secret
                        - Module
                runner:
                  type: object
                  properties:
                    image:
                      description: "The image for the Job. It must have chandler and test on PATH. Default: --terraform-image."
                      type: string
                    engine:
                      description: "The program to run. Default: --terraform-engine."
                      type: string
                      enum:
                        - tofu
                        - terraform
                    resources:
                      type: object
                      properties:
                        requests:
                          description: The runner container's resource requests.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        limits:
                          description: The runner container's resource limits. ephemeral-storage also sizes the scratch volume, which is 5Gi by default.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    timeout:
                      description: "How long a run may take before it is interrupted. Default: 30m."
                      type: string
                      maxLength: 30
                      pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                    serviceAccountName:
                      description: The ServiceAccount to run as, for example for a workload identity. It must be listed in --terraform-service-accounts.
                      type: string
                    nodeSelector:
                      description: The labels that the pod's node must have.
                      type: object
                      additionalProperties:
                        type: string
                    tolerations:
                      description: The taints that the pod tolerates.
                      maxItems: 50
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            description: The taint's key. Empty, with Exists, matches every taint.
                            type: string
                          operator:
                            description: "Default: Equal."
                            type: string
                            enum:
                              - Equal
                              - Exists
                          value:
                            description: The taint's value.
                            type: string
                          effect:
                            description: "The taint's effect. Default: any."
                            type: string
                            enum:
                              - ""
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                          tolerationSeconds:
                            description: How long to tolerate a NoExecute taint.
                            type: integer
                    labels:
                      description: Further labels for the pod.
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      description: Further annotations for the pod.
                      type: object
                      additionalProperties:
                        type: string
                    imagePullSecrets:
                      description: Secrets with credentials for the image's registry.
                      maxItems: 20
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
              required:
                - source
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                phase:
                  description: Pending, Applying, Ready, Error or Destroying; for a TerraformModule also Planning and AwaitingApproval.
                  type: string
                message:
                  description: The message of the Ready condition.
                  type: string
                plan:
                  description: The plan that waits for approval.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The value for chandler.dev/approve.
                    run:
                      type: string
                      description: The id of the run that made the plan.
                    revision:
                      description: The commit, or the archive's digest, that was planned.
                      type: string
                    add:
                      type: integer
                    change:
                      type: integer
                    destroy:
                      type: integer
                    resources:
                      type: array
                      items:
                        type: object
                        properties:
                          address:
                            type: string
                          action:
                            type: string
                        required:
                          - address
                          - action
                      description: The first 50 changes, with the destructive ones first.
                  required:
                    - id
                    - run
                    - add
                    - change
                    - destroy
                    - resources
                run:
                  description: The latest run.
                  type: object
                  properties:
                    id:
                      type: string
                    job:
                      description: The run's Job, which is kept for an hour.
                      type: string
                    action:
                      type: string
                      description: plan (which may go on to apply), apply (an approved plan) or destroy.
                    startedAt:
                      type: string
                      format: date-time
                    finishedAt:
                      type: string
                      format: date-time
                    result:
                      description: Clean (no changes), Held (a plan waits for approval), Applied, Failed or Unknown.
                      type: string
                  required:
                    - id
                    - action
                    - startedAt
                lastApplied:
                  type: object
                  properties:
                    planId:
                      description: The plan's id, if the plan needed approval.
                      type: string
                    revision:
                      description: The commit, or the archive's digest.
                      type: string
                    time:
                      type: string
                      format: date-time
                  required:
                    - time
                lastApproval:
                  description: The last plan that was approved.
                  type: object
                  properties:
                    planId:
                      type: string
                    time:
                      type: string
                      format: date-time
                      description: When the annotation was written, by the API server's clock.
                    object:
                      type: string
                      description: The object that had the annotation.
                    manager:
                      description: The field manager that wrote it, such as kubectl-annotate. The client chooses this name.
                      type: string
                  required:
                    - planId
                    - time
                    - object
                warnings:
                  description: Terraform's warnings in the latest plan and its apply.
                  type: array
                  items:
                    type: string
                dependsOn:
                  description: The objects whose outputs this one reads, or was last applied with.
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      namespace:
                        type: string
                      name:
                        type: string
                      grant:
                        description: The Secret by which the outputs leave their namespace, and the namespace that reads it.
                        type: object
                        properties:
                          secretName:
                            type: string
                          namespace:
                            type: string
                        required:
                          - secretName
                          - namespace
                    required:
                      - kind
                      - namespace
                      - name
                lastDriftCheck:
                  description: When the resources were last compared with the module.
                  type: string
                  format: date-time
                state:
                  type: object
                  properties:
                    secretName:
                      type: string
                    secretUid:
                      type: string
                    serial:
                      type: integer
                    resources:
                      type: integer
                    bytes:
                      description: The state's size before compression.
                      type: integer
                  required:
                    - secretName
                    - secretUid
                outputs:
                  description: The names of the outputs.
                  type: array
                  items:
                    type: string
                retryRequested:
                  description: chandler.dev/reconcile-at asks for a run that has yet to start.
                  type: boolean
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.state) || (has(self.spec.state) && has(self.spec.state.secretName) ? self.spec.state.secretName : '') == (has(oldSelf.spec.state) && has(oldSelf.spec.state.secretName) ? oldSelf.spec.state.secretName : '')"
              message: spec.state.secretName cannot change once there is a state; move the state to another object
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.state) || (has(self.spec.state) && has(self.spec.state.backend) ? self.spec.state.backend : 'Secret') == (has(oldSelf.spec.state) && has(oldSelf.spec.state.backend) ? oldSelf.spec.state.backend : 'Secret')"
              message: spec.state.backend cannot change once there is a state; move the state to another object
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: simpleresources.infra.opr8r
spec:
  group: infra.opr8r
  scope: Namespaced
  names:
    kind: SimpleResource
    plural: simpleresources
    singular: simpleresource
    shortNames:
      - simple
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Length
          type: integer
          jsonPath: .spec.length
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: RandomValue
          type: string
          jsonPath: .status.randomValue
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: A random string that Terraform makes, and a Secret that has it.
          type: object
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The name of an existing state Secret to adopt, such as one that a deleted object retained.
                  type: string
                length:
                  description: The length of the random string.
                  type: integer
                  minimum: 1
                  maximum: 100
                prefix:
                  description: The text before the random string in the key prefixed_value.
                  type: string
                vars:
                  description: 'special, upper, lower and numeric: each is on if absent or exactly "true".'
                  type: object
                  additionalProperties:
                    type: string
                exposeValue:
                  description: Show the string in status.randomValue, where anyone who can read this object sees it.
                  type: boolean
              required:
                - length
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                phase:
                  description: Pending, Applying, Ready, Error or Destroying; for a TerraformModule also Planning and AwaitingApproval.
                  type: string
                message:
                  description: The message of the Ready condition.
                  type: string
                plan:
                  description: The plan that waits for approval.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The value for chandler.dev/approve.
                    run:
                      type: string
                      description: The id of the run that made the plan.
                    revision:
                      description: The commit, or the archive's digest, that was planned.
                      type: string
                    add:
                      type: integer
                    change:
                      type: integer
                    destroy:
                      type: integer
                    resources:
                      type: array
                      items:
                        type: object
                        properties:
                          address:
                            type: string
                          action:
                            type: string
                        required:
                          - address
                          - action
                      description: The first 50 changes, with the destructive ones first.
                  required:
                    - id
                    - run
                    - add
                    - change
                    - destroy
                    - resources
                run:
                  description: The latest run.
                  type: object
                  properties:
                    id:
                      type: string
                    job:
                      description: The run's Job, which is kept for an hour.
                      type: string
                    action:
                      type: string
                      description: plan (which may go on to apply), apply (an approved plan) or destroy.
                    startedAt:
                      type: string
                      format: date-time
                    finishedAt:
                      type: string
                      format: date-time
                    result:
                      description: Clean (no changes), Held (a plan waits for approval), Applied, Failed or Unknown.
                      type: string
                  required:
                    - id
                    - action
                    - startedAt
                lastApplied:
                  type: object
                  properties:
                    planId:
                      description: The plan's id, if the plan needed approval.
                      type: string
                    revision:
                      description: The commit, or the archive's digest.
                      type: string
                    time:
                      type: string
                      format: date-time
                  required:
                    - time
                lastApproval:
                  description: The last plan that was approved.
                  type: object
                  properties:
                    planId:
                      type: string
                    time:
                      type: string
                      format: date-time
                      description: When the annotation was written, by the API server's clock.
                    object:
                      type: string
                      description: The object that had the annotation.
                    manager:
                      description: The field manager that wrote it, such as kubectl-annotate. The client chooses this name.
                      type: string
                  required:
                    - planId
                    - time
                    - object
                warnings:
                  description: Terraform's warnings in the latest plan and its apply.
                  type: array
                  items:
                    type: string
                dependsOn:
                  description: The objects whose outputs this one reads, or was last applied with.
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      namespace:
                        type: string
                      name:
                        type: string
                      grant:
                        description: The Secret by which the outputs leave their namespace, and the namespace that reads it.
                        type: object
                        properties:
                          secretName:
                            type: string
                          namespace:
                            type: string
                        required:
                          - secretName
                          - namespace
                    required:
                      - kind
                      - namespace
                      - name
                lastDriftCheck:
                  description: When the resources were last compared with the module.
                  type: string
                  format: date-time
                state:
                  type: object
                  properties:
                    secretName:
                      type: string
                    secretUid:
                      type: string
                    serial:
                      type: integer
                    resources:
                      type: integer
                    bytes:
                      description: The state's size before compression.
                      type: integer
                  required:
                    - secretName
                    - secretUid
                outputs:
                  description: The names of the outputs.
                  type: array
                  items:
                    type: string
                retryRequested:
                  description: chandler.dev/reconcile-at asks for a run that has yet to start.
                  type: boolean
                lastAppliedHash:
                  description: The hash of the applied spec, computed as opr8r does.
                  type: string
                randomValue:
                  description: The random string. Set only with spec.exposeValue.
                  type: string
                filePath:
                  description: The value of the key file_path in the outputs Secret.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: terraformtemplates.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: TerraformTemplate
    plural: terraformtemplates
    singular: terraformtemplate
    shortNames:
      - tft
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: instances
          type: integer
          jsonPath: .status.instances
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Terraform module that other namespaces may use, through the inputs and outputs that it declares.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting an instance, or its namespace, does to its resources. Default: the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                source:
                  type: object
                  properties:
                    inline:
                      description: Files by name, such as main.tf or modules/db/main.tf.
                      type: object
                      additionalProperties:
                        type: string
                    configMapRef:
                      description: A ConfigMap whose keys are the files.
                      type: object
                      properties:
                        name:
                          type: string
                          description: The name of an object in this namespace.
                      required:
                        - name
                    git:
                      description: A git repository. Its submodules are fetched too.
                      type: object
                      properties:
                        url:
                          type: string
                          description: "The repository's URL: https, http, ssh or git."
                        ref:
                          description: "A branch, a tag or a commit id. Default: HEAD."
                          type: string
                        secretRef:
                          description: A Secret with username and password, or identity and known_hosts.
                          type: object
                          properties:
                            name:
                              type: string
                              description: The name of an object in this namespace.
                          required:
                            - name
                      required:
                        - url
                    archive:
                      description: A tar, tar.gz or zip archive.
                      type: object
                      properties:
                        url:
                          type: string
                          description: "The archive's URL: https, http, or oci://HOST/REPOSITORY:TAG."
                        secretRef:
                          description: For oci://, a Secret with username and password, or of type kubernetes.io/dockerconfigjson.
                          type: object
                          properties:
                            name:
                              type: string
                              description: The name of an object in this namespace.
                          required:
                            - name
                        plainHttp:
                          description: For oci://, reach the registry without TLS.
                          type: boolean
                        sha256:
                          description: The archive's SHA-256. Any other content is refused.
                          type: string
                      required:
                        - url
                    path:
                      description: "The module's folder in the source. Default: the source's root."
                      type: string
                  x-kubernetes-validations:
                    - rule: "[has(self.inline), has(self.configMapRef), has(self.git), has(self.archive)].exists_one(set, set)"
                      message: set exactly one of inline, configMapRef, git, archive
                vars:
                  description: Variables that the module declares, of any type. These override varsFrom.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                varsFrom:
                  description: Secrets and ConfigMaps to read variables from. A later entry overrides an earlier one.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      secretRef:
                        description: A Secret to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The Secret's name.
                          namespace:
                            description: The Secret's namespace. A Secret in another namespace needs chandler.dev/share-with.
                            type: string
                        required:
                          - name
                      configMapRef:
                        description: A ConfigMap to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
                      keys:
                        description: "A map from each variable to the key that has its value. Default: every key, under its own name."
                        type: object
                        additionalProperties:
                          type: string
                      json:
                        description: The variables whose text is JSON, such as a list.
                        type: array
                        items:
                          type: string
                    x-kubernetes-validations:
                      - rule: "[has(self.secretRef), has(self.configMapRef)].exists_one(set, set)"
                        message: set exactly one of secretRef, configMapRef
                env:
                  description: Environment variables. These override envFrom.
                  type: object
                  additionalProperties:
                    type: string
                envFrom:
                  description: Secrets and ConfigMaps to read environment variables from, such as providers' credentials. A later entry overrides an earlier one.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      secretRef:
                        description: A Secret to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The Secret's name.
                          namespace:
                            description: The Secret's namespace. A Secret in another namespace needs chandler.dev/share-with.
                            type: string
                        required:
                          - name
                      configMapRef:
                        description: A ConfigMap to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
                      keys:
                        description: "A map from each variable to the key that has its value. Default: every key, under its own name."
                        type: object
                        additionalProperties:
                          type: string
                    x-kubernetes-validations:
                      - rule: "[has(self.secretRef), has(self.configMapRef)].exists_one(set, set)"
                        message: set exactly one of secretRef, configMapRef
                approval:
                  description: "Which plans are applied without approval: none (Manual), all (Auto), or those that only create, update, move and import (NonDestructive, the default)."
                  type: string
                  enum:
                    - Manual
                    - Auto
                    - NonDestructive
                drift:
                  type: object
                  properties:
                    interval:
                      description: "How often to plan again. Default: 1h."
                      type: string
                      maxLength: 30
                      pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                    policy:
                      description: "What to do about drift: Report it, Correct it (subject to spec.approval), or Ignore it. Default: Report."
                      type: string
                      enum:
                        - Report
                        - Correct
                        - Ignore
                outputs:
                  type: object
                  properties:
                    keys:
                      description: "A map from each key of an instance's Secret to the output that has its value. Default: none."
                      type: object
                      additionalProperties:
                        type: string
                runner:
                  type: object
                  properties:
                    image:
                      description: "The image for the Job. It must have chandler and test on PATH. Default: --terraform-image."
                      type: string
                    engine:
                      description: "The program to run. Default: --terraform-engine."
                      type: string
                      enum:
                        - tofu
                        - terraform
                    resources:
                      type: object
                      properties:
                        requests:
                          description: The runner container's resource requests.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        limits:
                          description: The runner container's resource limits. ephemeral-storage also sizes the scratch volume, which is 5Gi by default.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    timeout:
                      description: "How long a run may take before it is interrupted. Default: 30m."
                      type: string
                      maxLength: 30
                      pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                    serviceAccountName:
                      description: The ServiceAccount to run as, for example for a workload identity. It must be listed in --terraform-service-accounts.
                      type: string
                    nodeSelector:
                      description: The labels that the pod's node must have.
                      type: object
                      additionalProperties:
                        type: string
                    tolerations:
                      description: The taints that the pod tolerates.
                      maxItems: 50
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            description: The taint's key. Empty, with Exists, matches every taint.
                            type: string
                          operator:
                            description: "Default: Equal."
                            type: string
                            enum:
                              - Equal
                              - Exists
                          value:
                            description: The taint's value.
                            type: string
                          effect:
                            description: "The taint's effect. Default: any."
                            type: string
                            enum:
                              - ""
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                          tolerationSeconds:
                            description: How long to tolerate a NoExecute taint.
                            type: integer
                    labels:
                      description: Further labels for the pod.
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      description: Further annotations for the pod.
                      type: object
                      additionalProperties:
                        type: string
                    imagePullSecrets:
                      description: Secrets with credentials for the image's registry.
                      maxItems: 20
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
                inputs:
                  description: "A JSON Schema for each variable that an instance may set. One with no default is required, unless it has required: false."
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                delegateApproval:
                  description: Let chandler.dev/approve on an instance approve that instance's plans.
                  type: boolean
                maxInstancesPerNamespace:
                  description: "The most instances that one namespace may have. Default: no limit."
                  type: integer
                  minimum: 0
              required:
                - source
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                instances:
                  description: How many instances have a TerraformModule.
                  type: integer
                rollout:
                  type: object
                  properties:
                    revision:
                      type: string
                      description: A digest of the spec that is being rolled out, or has been.
                    succeeded:
                      type: integer
                      description: How many instances have been updated to it.
                    updating:
                      type: array
                      items:
                        type: object
                        properties:
                          module:
                            type: string
                          wasFailing:
                            description: It was failing before this change.
                            type: boolean
                          hasFailed:
                            description: It has failed with this change, and has yet to be Ready.
                            type: boolean
                        required:
                          - module
                      description: The instances whose turn it is, by the name of their TerraformModule.
                  required:
                    - revision
                    - succeeded
                    - updating
                plans:
                  description: The first 50 plans that wait for approval.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: The value for chandler.dev/approve.
                      add:
                        type: integer
                      change:
                        type: integer
                      destroy:
                        type: integer
                      instance:
                        type: string
                      module:
                        type: string
                    required:
                      - id
                      - add
                      - change
                      - destroy
                      - instance
                      - module
              nullable: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: terraforminstances.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: TerraformInstance
    plural: terraforminstances
    singular: terraforminstance
    shortNames:
      - tfi
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: template
          type: string
          jsonPath: .spec.template
        - name: plan
          type: string
          jsonPath: .status.plan.id
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: One use of a TerraformTemplate, and a Secret with its outputs.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                template:
                  type: string
                  maxLength: 320
                  description: A TerraformTemplate, as NAME or NAMESPACE/NAME. One in another namespace needs chandler.dev/share-with.
                inputs:
                  description: A value for each of the template's inputs.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                secretName:
                  description: "The Secret for the outputs. Default: <name>-outputs."
                  type: string
              required:
                - template
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                phase:
                  description: As for a TerraformModule.
                  type: string
                message:
                  description: The message of the Ready condition.
                  type: string
                module:
                  description: The name of its TerraformModule, in the template's namespace.
                  type: string
                template:
                  description: What the template takes and gives.
                  type: object
                  properties:
                    inputs:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: The schema of each input.
                    outputs:
                      type: array
                      items:
                        type: string
                      description: The keys of the Secret.
                    delegateApproval:
                      type: boolean
                    maxInstancesPerNamespace:
                      type: integer
                  required:
                    - inputs
                    - outputs
                outputsRevision:
                  description: A hash of the outputs that were declared when its module was last Ready.
                  type: string
                plan:
                  description: The plan that waits for approval.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The value for chandler.dev/approve.
                    add:
                      type: integer
                    change:
                      type: integer
                    destroy:
                      type: integer
                  required:
                    - id
                    - add
                    - change
                    - destroy
                lastApproval:
                  description: The last plan that was approved.
                  type: object
                  properties:
                    planId:
                      type: string
                    time:
                      type: string
                      format: date-time
                      description: When the annotation was written, by the API server's clock.
                  required:
                    - planId
                    - time
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.module) || self.spec.template == oldSelf.spec.template"
              message: spec.template cannot change once the instance has a module; create another instance
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nopoperators.operators.nefeli.eu
spec:
  group: operators.nefeli.eu
  scope: Namespaced
  names:
    kind: NopOperator
    plural: nopoperators
    singular: nopoperator
    shortNames:
      - nop
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: channels
          type: string
          jsonPath: .status.channels
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Other operators, each installed and upgraded from a release channel.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                operators:
                  maxItems: 200
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The channel's name, as used in the status and in dependsOn.
                      version:
                        description: The version of the release at url, or of the chart. Semver decides whether a change of version needs approval.
                        type: string
                      url:
                        description: A tar.gz, tar, zip, YAML or JSON file over HTTP or HTTPS, or an oci:// artifact, whose tag is by default the version.
                        type: string
                      chart:
                        description: A Helm chart, in place of url.
                        type: object
                        properties:
                          repository:
                            type: string
                            description: A Helm repository's http or https URL, or oci://HOST/PATH.
                          name:
                            description: The chart's name. With oci://, it may instead be the end of repository.
                            type: string
                          range:
                            description: The versions to follow, such as ~1.2.0, in place of version.
                            type: string
                          interval:
                            description: "How often to look for a new version, and for an OCI tag that moved. Default: 10m."
                            type: string
                            pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                          digest:
                            description: With oci:// and version, the sha256:… digest to pull, wherever the tag points.
                            type: string
                        required:
                          - repository
                      releaseName:
                        description: "The name of a chart's release. Default: the entry's name."
                        type: string
                      values:
                        description: A chart's values. These override valuesFrom.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      valuesFrom:
                        description: Secrets and ConfigMaps with values. A later one overrides an earlier one.
                        maxItems: 20
                        type: array
                        items:
                          type: object
                          properties:
                            secretRef:
                              description: A Secret. Its values are masked wherever they show.
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: Its name, in this namespace.
                              required:
                                - name
                            configMapRef:
                              description: A ConfigMap.
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: Its name, in this namespace.
                              required:
                                - name
                            key:
                              description: "The key that has the values as YAML. Default: values.yaml."
                              type: string
                            targetPath:
                              description: Use the key's text as this one value, such as auth.password. A dot within a name is written \.
                              type: string
                            optional:
                              description: Go on if the object or the key is missing.
                              type: boolean
                          x-kubernetes-validations:
                            - rule: has(self.secretRef) != has(self.configMapRef)
                              message: set exactly one of secretRef, configMapRef
                      patches:
                        description: Changes to the objects, as in kustomize.
                        type: array
                        items:
                          type: object
                          properties:
                            patch:
                              type: string
                              description: A strategic merge patch or a JSON patch, as YAML or JSON.
                            target:
                              description: "The objects to patch. Default: the one that a strategic merge patch names."
                              type: object
                              properties:
                                group:
                                  description: A regular expression for the API group.
                                  type: string
                                version:
                                  description: A regular expression for the API version.
                                  type: string
                                kind:
                                  description: A regular expression for the kind.
                                  type: string
                                name:
                                  description: A regular expression for the name.
                                  type: string
                                namespace:
                                  description: A regular expression for the namespace that the manifest gives.
                                  type: string
                                labelSelector:
                                  description: A selector for the labels.
                                  type: string
                                annotationSelector:
                                  description: A selector for the annotations.
                                  type: string
                          required:
                            - patch
                      images:
                        description: Images to replace, as in kustomize.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: The image to replace, without its tag.
                            newName:
                              description: The name to use in its place.
                              type: string
                            newTag:
                              description: The tag to use.
                              type: string
                            digest:
                              description: The digest to use, in place of the tag.
                              type: string
                          required:
                            - name
                      verify:
                        description: Accept an oci:// source only if one of these keys has signed it.
                        type: object
                        properties:
                          publicKey:
                            description: Cosign public keys, as PEM.
                            type: string
                          secretRef:
                            description: A Secret whose keys *.pub are cosign public keys.
                            type: object
                            properties:
                              name:
                                type: string
                                description: Its name, in this namespace.
                            required:
                              - name
                      plainHttp:
                        description: Reach an oci:// registry without TLS.
                        type: boolean
                      noHooks:
                        description: Run none of the release's Helm hooks.
                        type: boolean
                      helmStorageNamespace:
                        description: "Where the records of the Helm release to adopt are. Default: the entry's namespace."
                        type: string
                      index:
                        description: Follow an index of versions, in place of url and version.
                        type: object
                        properties:
                          url:
                            type: string
                            description: The URL of the list of versions, or an oci:// repository, whose tags are the list.
                          range:
                            type: string
                            description: The versions to follow, such as ~1.2.0 or >=1.2 <3.
                          interval:
                            description: "How often to read the index. Default: 10m."
                            type: string
                            pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                        required:
                          - url
                          - range
                      replicas:
                        description: The replica count for every Deployment that no autoscaler manages.
                        type: integer
                      sha256:
                        description: The SHA-256 that the download must have, in hex.
                        type: string
                      path:
                        description: "The folder or file in the archive to read. Default: all of it."
                        type: string
                      namespace:
                        description: "The namespace for objects that name none. Default: the NopOperator's."
                        type: string
                      credentialsSecretName:
                        description: A Secret in this namespace with "token", "username" and "password", or ".dockerconfigjson".
                        type: string
                      caBundle:
                        description: PEM certificates to trust for downloads, in addition to the system's.
                        type: string
                      caSecretName:
                        description: A Secret in this namespace whose key "ca.crt" has PEM certificates to trust.
                        type: string
                      dependsOn:
                        description: Entries that must be healthy before this one installs or upgrades.
                        type: array
                        items:
                          type: string
                      approvedVersion:
                        description: A version that may be installed although the change to it is breaking.
                        type: string
                      healthTimeout:
                        description: "How long a release may take to become healthy. Default: 10m."
                        type: string
                        pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                      rollback:
                        description: "Return to the last healthy release after healthTimeout. Default: true."
                        type: boolean
                      prune:
                        description: Which objects are deleted once the release no longer has them. Safe, the default, keeps CRDs, Namespaces, PersistentVolumeClaims and PersistentVolumes.
                        type: string
                        enum:
                          - Safe
                          - All
                          - None
                      recreate:
                        description: Delete and recreate an object if an immutable field has to change.
                        type: boolean
                      ignoreDifferences:
                        description: Fields that others may change. They are set again only when a release changes them.
                        type: array
                        items:
                          type: object
                          properties:
                            group:
                              description: "Only objects of this API group. Default: any."
                              type: string
                            kind:
                              description: "Only objects of this kind. Default: any."
                              type: string
                            namespace:
                              description: "Only objects in this namespace. Default: any."
                              type: string
                            name:
                              description: "Only objects of this name. Default: any."
                              type: string
                            jsonPointers:
                              type: array
                              items:
                                type: string
                                pattern: ^\/
                              description: Fields of the manifest, such as /spec/replicas. * matches any key or index.
                          required:
                            - jsonPointers
                      adopt:
                        description: Adopt objects that exist already, unless another channel owns them, and a chart's Helm release.
                        type: boolean
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: "has(self.chart) || (has(self.index) ? !has(self.url) && !has(self.version) && !has(self.sha256) : has(self.url) && has(self.version))"
                        message: give url and version, or else index with no url, version or sha256, or else chart
                      - rule: "!has(self.chart) || !has(self.url) && !has(self.index) && has(self.version) != has(self.chart.range)"
                        message: with chart, give either version or chart.range, and no url or index
                  description: The channels. Each is synced independently.
                serviceAccountName:
                  default: nop-operator
                  description: "The ServiceAccount in this namespace that is impersonated to apply releases. Default: nop-operator."
                  type: string
                deletionPolicy:
                  description: What deleting this object, or an entry, does to what it installed. Unset, it deletes what it created (unless the operator's settings say Retain) and retains what it adopted.
                  type: string
                  enum:
                    - Delete
                    - Retain
              required:
                - operators
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                operators:
                  description: The status of each entry.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      occurrence:
                        description: Numbers the further entries with the same name, starting at 2.
                        type: integer
                      ready:
                        type: boolean
                      state:
                        type: string
                        enum:
                          - Ready
                          - Waiting
                          - Failing
                          - Stalled
                      reason:
                        type: string
                      message:
                        type: string
                      version:
                        description: The last version that was healthy.
                        type: string
                      warnings:
                        description: Problems with the release that did not stop it from being applied.
                        type: array
                        items:
                          type: string
                      missingRights:
                        description: The RBAC permissions that the ServiceAccount lacks.
                        type: array
                        items:
                          type: string
                      awaitingApproval:
                        description: The id that chandler approve takes.
                        type: string
                      history:
                        description: The last ten releases, newest first.
                        type: array
                        items:
                          type: object
                          properties:
                            version:
                              type: string
                            digest:
                              type: string
                              description: A hash of the release's objects, however they were packed.
                            chart:
                              description: A hash of the chart's files, if the release is a chart.
                              type: string
                            unpatched:
                              description: The digest of a release that is no chart, before its patches and images.
                              type: string
                            ociDigest:
                              description: The digest of the OCI manifest that it was pulled by.
                              type: string
                            outcome:
                              type: string
                              enum:
                                - Healthy
                                - Failed
                                - Superseded
                                - RolledBackTo
                            time:
                              type: string
                          required:
                            - version
                            - digest
                            - outcome
                            - time
                      published:
                        description: The release that the entry names, before it is rendered or patched. Unset if it needs neither.
                        type: object
                        properties:
                          version:
                            type: string
                          digest:
                            type: string
                            description: A hash of the release's objects, however they were packed.
                          chart:
                            description: A hash of the chart's files, if the release is a chart.
                            type: string
                          unpatched:
                            description: The digest of a release that is no chart, before its patches and images.
                            type: string
                          ociDigest:
                            description: The digest of the OCI manifest that it was pulled by.
                            type: string
                          source:
                            type: string
                            description: A hash of the URL, path and checksum that it was downloaded with.
                          retry:
                            description: The value of chandler.dev/reconcile-at at the time of the download.
                            type: string
                        required:
                          - version
                          - digest
                          - source
                      offered:
                        description: The release that the entry names.
                        type: object
                        properties:
                          version:
                            type: string
                          digest:
                            type: string
                            description: A hash of the release's objects, however they were packed.
                          chart:
                            description: A hash of the chart's files, if the release is a chart.
                            type: string
                          unpatched:
                            description: The digest of a release that is no chart, before its patches and images.
                            type: string
                          ociDigest:
                            description: The digest of the OCI manifest that it was pulled by.
                            type: string
                          source:
                            type: string
                            description: A hash of the URL, path and checksum that it was downloaded with.
                          retry:
                            description: The value of chandler.dev/reconcile-at at the time of the download.
                            type: string
                        required:
                          - version
                          - digest
                          - source
                      movedTo:
                        description: The digest that the release's OCI tag has now, if that is not ociDigest.
                        type: string
                      hooks:
                        description: How far the Helm hooks of an attempt or an uninstall are.
                        type: object
                        properties:
                          id:
                            type: string
                            description: Marks the objects that this run of the hooks has created.
                          operation:
                            type: string
                            enum:
                              - install
                              - upgrade
                              - rollback
                              - delete
                          finishesInstall:
                            description: An upgrade that ends with the post-install hooks, since they have not succeeded yet.
                            type: boolean
                          phase:
                            type: string
                            enum:
                              - pre
                              - apply
                              - post
                              - done
                          done:
                            type: integer
                            description: How many hooks of this phase have succeeded.
                          doneBeforeRetry:
                            description: Jobs and Pods among so many are not run again.
                            type: integer
                          isBetweenHooks:
                            description: A hook has just succeeded.
                            type: boolean
                          running:
                            description: The hook that is awaited.
                            type: object
                            properties:
                              name:
                                type: string
                              uid:
                                type: string
                              since:
                                type: string
                            required:
                              - name
                              - uid
                              - since
                          failure:
                            type: object
                            properties:
                              cause:
                                type: string
                              retry:
                                type: string
                              isCleanedUp:
                                type: boolean
                            required:
                              - cause
                        required:
                          - id
                          - operation
                          - phase
                          - done
                      helmRelease:
                        description: The Helm release that the channel adopted.
                        type: object
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                            description: Where Helm's records are.
                          revision:
                            type: integer
                            description: Helm's newest revision at the time.
                          isTakenOver:
                            description: Helm no longer sees its records.
                            type: boolean
                        required:
                          - name
                          - namespace
                          - revision
                      isTakeOver:
                        description: The offered chart was found running, so it is rendered as an upgrade.
                        type: boolean
                      attempt:
                        description: The release that is being applied, until it is healthy.
                        type: object
                        properties:
                          version:
                            type: string
                          digest:
                            type: string
                            description: A hash of the release's objects, however they were packed.
                          chart:
                            description: A hash of the chart's files, if the release is a chart.
                            type: string
                          unpatched:
                            description: The digest of a release that is no chart, before its patches and images.
                            type: string
                          ociDigest:
                            description: The digest of the OCI manifest that it was pulled by.
                            type: string
                          namespace:
                            type: string
                          replicas:
                            type: integer
                          since:
                            type: string
                            description: When healthTimeout started to count.
                          isApplied:
                            type: boolean
                          isRollback:
                            type: boolean
                          isUpgrade:
                            type: boolean
                        required:
                          - version
                          - digest
                          - namespace
                          - since
                      installed:
                        description: The last release that was healthy.
                        type: object
                        properties:
                          version:
                            type: string
                          digest:
                            type: string
                            description: A hash of the release's objects, however they were packed.
                          chart:
                            description: A hash of the chart's files, if the release is a chart.
                            type: string
                          unpatched:
                            description: The digest of a release that is no chart, before its patches and images.
                            type: string
                          ociDigest:
                            description: The digest of the OCI manifest that it was pulled by.
                            type: string
                          namespace:
                            type: string
                          replicas:
                            type: integer
                        required:
                          - version
                          - digest
                          - namespace
                      failed:
                        description: The release that was rolled back. It is not retried automatically.
                        type: object
                        properties:
                          version:
                            type: string
                          digest:
                            type: string
                            description: A hash of the release's objects, however they were packed.
                          chart:
                            description: A hash of the chart's files, if the release is a chart.
                            type: string
                          unpatched:
                            description: The digest of a release that is no chart, before its patches and images.
                            type: string
                          ociDigest:
                            description: The digest of the OCI manifest that it was pulled by.
                            type: string
                          namespace:
                            type: string
                          replicas:
                            type: integer
                          retry:
                            type: string
                          cause:
                            type: string
                          isHookFailure:
                            type: boolean
                        required:
                          - version
                          - digest
                          - namespace
                          - cause
                      inventory:
                        description: Every object that the channel may have created or adopted.
                        type: array
                        items:
                          type: object
                          properties:
                            apiVersion:
                              type: string
                            kind:
                              type: string
                            namespace:
                              type: string
                            name:
                              type: string
                            origin:
                              description: Unset if the channel created the object. Borrowed marks an existing Namespace, which is neither changed nor deleted. Helm marks an object of an adopted Helm release.
                              type: string
                              enum:
                                - Adopted
                                - Borrowed
                                - Helm
                            revision:
                              description: A hash of the revision that was last applied to the object.
                              type: string
                            fields:
                              description: A hash of the fields that the channel managed after that apply.
                              type: string
                            ignored:
                              description: A hash of the ignoreDifferences pointers at that apply.
                              type: string
                            hasFailed:
                              description: The object is a Job that had failed when it was last seen.
                              type: boolean
                          required:
                            - apiVersion
                            - kind
                            - name
                      wanted:
                        description: Objects of the entry's release that another channel owns.
                        type: array
                        items:
                          type: string
                      ignoredReplicas:
                        description: The value of replicas at the take-over from nop-operator. It has no effect until it is changed.
                        type: integer
                      dependsOn:
                        description: Copied from the entry, for use after the entry has been removed.
                        type: array
                        items:
                          type: string
                      prune:
                        description: Copied from the entry, for use after the entry has been removed.
                        type: string
                        enum:
                          - Safe
                          - All
                          - None
                      noHooks:
                        description: Copied from the entry, for use after the entry has been removed.
                        type: boolean
                      edit:
                        description: When the entry was last changed.
                        type: object
                        properties:
                          generation:
                            type: integer
                          time:
                            type: string
                        required:
                          - generation
                          - time
                      unprunedSince:
                        description: The generation of the first edit whose dropped objects are still to be pruned.
                        type: integer
                      observed:
                        description: A hash of the entry that this status describes.
                        type: string
                    required:
                      - name
                      - ready
                      - state
                      - reason
                      - message
                isOrphaning:
                  description: The NopOperator was deleted with --cascade=orphan.
                  type: boolean
                channels:
                  description: How many channels are ready, such as 2/3.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
