@schedspec
Feature: Pods in several namespaces

  Background:
    Given a node "worker" with 2 cpu

  Rule: Pod affinity stops at the namespace unless it says otherwise
    Source: Assigning pods to nodes https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/

    Background:
      Given a namespace "team-a" labelled "tier=gold"
      And pod "team-a/db" labelled "app=db" runs with nothing

    @id:FW-NAMESPACE-1
    Scenario: An anti-affinity does not keep two tenants apart
      When pod "team-b/db" asks for nothing:
        """
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}
        """
      Then pod "team-b/db" is bound to "worker"

    @id:FW-NAMESPACE-2
    Scenario Outline: An anti-affinity that takes in the other namespace does
      When pod "team-b/db" asks for nothing:
        """
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}, <scope>}
        """
      And pod "bystander" runs with nothing
      Then pod "team-b/db" stays pending with "didn't match pod anti-affinity rules"

      Examples:
        | by    | scope                                                                   |
        | list  | namespaces: [team-a]                                                    |
        | label | namespaceSelector: {matchLabels: {tier: gold}}                          |
        | name  | namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: team-a}} |
        | all   | namespaceSelector: {}                                                   |

    @id:FW-NAMESPACE-3
    Scenario: A namespace selector follows a change of the namespace's labels
      When namespace "team-a" is patched:
        """
        metadata: {labels: {tier: silver}}
        """
      And pod "web" asks for nothing:
        """
        spec:
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {app: db}}
                namespaceSelector: {matchLabels: {tier: gold}}
        """
      Then pod "web" stays pending with "didn't match pod affinity rules"

  Rule: Namespaces share the nodes and devices
    Source: Namespaces https://kubernetes.io/docs/concepts/overview/working-with-objects/namespaces/

    @id:FW-NAMESPACE-4
    Scenario: A pod preempts one of the same name in another namespace
      Given pod "team-a/job" runs with 2 cpu
      When pod "team-b/job" with priority 10 asks for 2 cpu
      Then pod "team-b/job" is bound to "worker"
      And pod "team-a/job" is gone

    @id:FW-NAMESPACE-5 @needs:dra
    Scenario: Claims of the same name in two namespaces are two claims
      Given a device class "gpu"
      And node "worker" has 1 device
      And a claim "team-a/card" for 1 "gpu" device
      And a claim template "team-b/card" for 1 "gpu" device
      And pod "team-a/job" runs with claim "card"
      When pod "team-b/job" asks for a claim from "card"
      Then pod "team-b/job" stays pending with "cannot allocate all claims"
      And claim "team-b/job/card" is not allocated
      When pod "team-a/job" is deleted
      Then pod "team-b/job" is bound to "worker"
      And claim "team-a/card" is not allocated

    @id:FW-NAMESPACE-6
    Scenario: A tenant's pod may name a service account and a built-in priority class
      When the objects in "tenant.yaml" are added
      Then pod "shop/web" is bound to "worker"
      And pod "shop/web" has:
        """
        spec: {serviceAccountName: storefront, priority: 2000000000}
        """

  Rule: Admission sets what the scheduler sees
    Source: Limit ranges https://kubernetes.io/docs/concepts/policy/limit-range/

    @id:FW-NAMESPACE-7
    Scenario: A LimitRange's default request can keep a pod from fitting, in its own namespace only
      When the objects in "capped_tenant.yaml" are added
      And pod "team-b/web" asks for nothing
      Then pod "web" stays pending with "Insufficient cpu"
      And pod "team-b/web" is bound to "worker"

  @id:FW-NAMESPACE-8
  Scenario: A deleted namespace takes its pods with it, and no others
    Given a node "tight" with 4 cpu labelled "size=tight"
    And pod "old/a" runs on "tight" with 2 cpu
    And pod "kept/b" runs on "tight" with 2 cpu
    When pod "waiting" pinned to "tight" asks for 2 cpu
    Then pod "waiting" stays pending
    When namespace "old" is deleted
    Then pod "waiting" is bound
    And pod "kept/b" is untouched
