@schedspec @needs:koordinator
Feature: The limits of an elastic quota
  Quotas share out the whole cluster, so these limit private.example/gpu, which only a scenario's own nodes have.
  Source: https://github.com/koordinator-sh/koordinator/tree/v1.8.0/pkg/scheduler/plugins/elasticquota

  Background:
    Given a node "worker" with 16 private.example/gpu

  Rule: A quota's pods stay within its max

    Background:
      Given an elastic quota "team" of at most 4 private.example/gpu

    @id:QUOTA-MAX-1
    Scenario: Pods fill a quota exactly, and the next is refused
      Given pod "first" in quota "team" runs with 3 private.example/gpu
      When pod "second" in quota "team" asks for 1 private.example/gpu
      Then pod "second" is bound
      When pod "third" in quota "team" asks for 1 private.example/gpu
      Then pod "third" stays pending with "Insufficient quotas, quotaName: team"

    @id:QUOTA-MAX-2
    Scenario: A pod larger than the max is refused in an empty quota
      When pod "large" in quota "team" asks for 5 private.example/gpu
      Then pod "large" stays pending with "exceedDimensions: [private.example/gpu]"

    @id:QUOTA-MAX-3
    Scenario: A resource that the max does not name is not limited
      Given pod "first" in quota "team" runs with 4 private.example/gpu
      When pod "other" in quota "team" asks for 6 cpu
      Then pod "other" is bound

    @id:QUOTA-MAX-10
    Scenario: A max of zero refuses only the pods that ask for that resource
      Given an elastic quota "none" of at most 0 private.example/gpu
      When pod "plain" in quota "none" asks for 1 cpu
      Then pod "plain" is bound
      When pod "gpu" in quota "none" asks for 1 private.example/gpu
      Then pod "gpu" stays pending with "Insufficient quotas, quotaName: none"

    @id:QUOTA-MAX-4
    Scenario: A refused pod does not keep a smaller one out
      When pod "large" in quota "team" asks for 5 private.example/gpu
      And pod "small" in quota "team" asks for 2 private.example/gpu
      Then pod "small" is bound
      And pod "large" stays pending with "Insufficient quotas"

    @id:QUOTA-MAX-5
    Scenario: A pod that was created on a node is charged too
      Given pod "placed" in quota "team" runs with 3 private.example/gpu:
        """
        spec: {nodeName: worker}
        """
      When pod "next" in quota "team" asks for 2 private.example/gpu
      Then pod "next" stays pending with "used: private.example/gpu:3"

    @id:QUOTA-MAX-6
    Scenario: An init container counts where it asks for more
      When pod "p" in quota "team" asks for 1 private.example/gpu:
        """
        spec:
          initContainers:
            - name: setup
              image: registry.k8s.io/pause:3.10.1
              resources: {limits: {private.example/gpu: "5"}}
        """
      Then pod "p" stays pending with "pod's request: private.example/gpu:5"

    @id:QUOTA-MAX-7
    Scenario: Room in the quota does not make room on a node
      Given pod "stranger" runs with 14 private.example/gpu
      When pod "p" in quota "team" asks for 4 private.example/gpu
      Then pod "p" stays pending with "Insufficient private.example/gpu"

    @id:QUOTA-WAKE-1
    Scenario Outline: A refused pod is bound once the quota has room
      Given pod "first" in quota "team" runs with 3 private.example/gpu
      When pod "second" in quota "team" asks for 3 private.example/gpu
      Then pod "second" stays pending with "Insufficient quotas"
      When pod "first" <ends>
      Then pod "second" is bound

      Examples:
        | name     | ends       |
        | deleted  | is deleted |
        | finished | finishes   |

    @id:QUOTA-WAKE-2
    Scenario: A higher max lets a refused pod in
      When pod "p" in quota "team" asks for 6 private.example/gpu
      Then pod "p" stays pending with "Insufficient quotas"
      When elastic quota "team" is patched:
        """
        spec: {max: {private.example/gpu: "6"}}
        """
      Then pod "p" is bound

    @id:QUOTA-MAX-8
    Scenario: A lower max stops new pods, and evicts none
      Given pod "first" in quota "team" runs with 3 private.example/gpu
      When elastic quota "team" is patched:
        """
        spec: {max: {private.example/gpu: "2"}}
        """
      And pod "second" in quota "team" asks for 1 private.example/gpu
      Then pod "second" stays pending with "private.example/gpu:2,"
      And pod "first" is untouched

    @id:QUOTA-DETAIL-1
    Scenario: A quota that is over its runtime refuses even a pod that asks for none of that resource
      Given pod "placed" in quota "team" runs with 5 private.example/gpu:
        """
        spec: {nodeName: worker}
        """
      When pod "p" in quota "team" asks for 1 cpu
      Then pod "p" stays pending with "Insufficient quotas"

    @id:QUOTA-RESTART-1 @exclusive @needs:restart
    Scenario: Usage is counted again after a restart
      Given pod "first" in quota "team" runs with 3 private.example/gpu
      When the scheduler restarts
      And pod "second" in quota "team" asks for 2 private.example/gpu
      Then pod "second" stays pending with "used: private.example/gpu:3"

  Rule: Each resource has its own limit

    @id:QUOTA-MAX-9 @exclusive
    Scenario: One exceeded resource is enough
      Given an elastic quota "team" of at most 4 cpu and 8Gi memory
      And pod "first" in quota "team" runs with 1500m cpu and 6Gi memory
      When pod "memory" in quota "team" asks for 1 cpu and 4Gi memory
      Then pod "memory" stays pending with "exceedDimensions: [memory]"
      When pod "fits" in quota "team" asks for 2500m cpu and 2Gi memory
      Then pod "fits" is bound

  Rule: A pod's quota is that of its label, else that of its namespace

    @id:QUOTA-MEMBER-1
    Scenario Outline: No quota limits a pod that names none that exists
      Given an elastic quota "team" of at most 4 private.example/gpu
      When pod "p" <traits> asks for 10 private.example/gpu
      Then pod "p" is bound

      Examples:
        | name    | traits             |
        | none    | labelled "app=web" |
        | unknown | in quota "other"   |

    @id:QUOTA-MEMBER-2
    Scenario: A quota that is named after its namespace takes in that namespace's pods
      Given an elastic quota "research/research" of at most 4 private.example/gpu
      When pod "research/p" asks for 5 private.example/gpu
      Then pod "research/p" stays pending with "quotaName: research"
      When pod "sales/p" asks for 5 private.example/gpu
      Then pod "sales/p" is bound

    @id:QUOTA-MEMBER-3
    Scenario: A quota can list namespaces, which then share it
      Given an elastic quota "team" of at most 4 private.example/gpu:
        """
        metadata:
          annotations: {quota.scheduling.koordinator.sh/namespaces: '["research", "sales"]'}
        """
      And pod "research/first" runs with 3 private.example/gpu
      When pod "sales/second" asks for 2 private.example/gpu
      Then pod "sales/second" stays pending with "quotaName: team"

    @id:QUOTA-MEMBER-4
    Scenario: The label wins over the namespace
      Given an elastic quota "large" of at most 8 private.example/gpu
      And an elastic quota "research/research" of at most 2 private.example/gpu
      When pod "research/p" in quota "large" asks for 6 private.example/gpu
      Then pod "research/p" is bound

    @id:QUOTA-MEMBER-5
    Scenario: A quota named after another namespace takes in nobody
      Given an elastic quota "research" of at most 2 private.example/gpu
      When pod "research/p" asks for 6 private.example/gpu
      Then pod "research/p" is bound

  Rule: Non-preemptible pods stay within the min

    Background:
      Given an elastic quota "team" of at most 8 private.example/gpu with a min of 3 private.example/gpu

    @id:QUOTA-FIRM-1
    Scenario: Beyond the min, only a preemptible pod gets in
      Given pod "first" in quota "team" marked non-preemptible runs with 2 private.example/gpu
      When pod "firm" in quota "team" marked non-preemptible asks for 2 private.example/gpu
      Then pod "firm" stays pending with "Insufficient non-preemptible quotas"
      When pod "loose" in quota "team" asks for 2 private.example/gpu
      Then pod "loose" is bound

    @id:QUOTA-FIRM-2
    Scenario: Preemptible pods take nothing from the non-preemptible ones' min
      Given pod "loose" in quota "team" runs with 5 private.example/gpu
      When pod "firm" in quota "team" marked non-preemptible asks for 3 private.example/gpu
      Then pod "firm" is bound

    @id:QUOTA-FIRM-3
    Scenario: A non-preemptible pod is held to the max too
      Given pod "loose" in quota "team" runs with 7 private.example/gpu
      When pod "firm" in quota "team" marked non-preemptible asks for 2 private.example/gpu
      Then pod "firm" stays pending with "Insufficient quotas"
