@schedspec @needs:koordinator
Feature: How koord-scheduler reads nodes and pods
  Source: https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/util/transformer/node_transformer.go, and
  https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/util/transformer/pod_transformer.go

  Rule: A node's reservation annotation is taken off its allocatable

    @id:NUMA-NODE-1
    Scenario Outline: Reserved amounts and reserved cpus are not for pods
      Given a node "worker" with 8 cpu
        """
        metadata:
          annotations: {node.koordinator.sh/reservation: '<reservation>'}
        """
      When pod "large" asks for 3 cpu
      Then pod "large" stays pending with "Insufficient cpu"
      When pod "small" asks for 2 cpu
      Then pod "small" is bound

      Examples:
        | reservation                                        |
        | {"resources": {"cpu": "6"}}                        |
        | {"reservedCPUs": "0-5"}                            |
        | {"resources": {"cpu": "1"}, "reservedCPUs": "0-5"} |

    @id:NUMA-NODE-2
    Scenario: With ReservedCPUsOnly the allocatable stays as it is
      Given a node "worker" with 8 cpu
        """
        metadata:
          annotations: {node.koordinator.sh/reservation: '{"reservedCPUs": "0-5", "applyPolicy": "ReservedCPUsOnly"}'}
        """
      When pod "a" asks for 8 cpu
      Then pod "a" is bound

    @id:NUMA-NODE-3
    Scenario: A pod is let in when the annotation is removed
      Given a node "worker" with 8 cpu
        """
        metadata:
          annotations: {node.koordinator.sh/reservation: '{"resources": {"cpu": "6"}}'}
        """
      When pod "a" asks for 4 cpu
      Then pod "a" stays pending
      When node "worker" is patched
        """
        metadata:
          annotations: {node.koordinator.sh/reservation: null}
        """
      Then pod "a" is bound

    @id:NUMA-NODE-4
    Scenario: A Reservation cannot have what the annotation keeps
      Given a node "worker" with 8 cpu
        """
        metadata:
          annotations: {node.koordinator.sh/reservation: '{"resources": {"cpu": "6"}}'}
        """
      When a reservation "r" of 4 cpu for any pod is added
      Then reservation "r" stays pending with "Insufficient cpu"

  Rule: The resource names of Koordinator 1.1 mean the same as today's

    @id:DEV-OLDNAME-1
    Scenario Outline: A share under an old name is a share of one card
      Given a node "worker"
      And node "worker" has 2 <type> cards
      And pod "a" runs with 60 kubernetes.io/<name>
      And pod "b" runs with 60 koordinator.sh/<name>
      When pod "c" asks for 60 kubernetes.io/<name>
      Then pod "a" is given 1 <type> card
      And pod "c" stays pending with "Insufficient <type> devices"

      Examples:
        | type | name             |
        | gpu  | gpu              |
        | gpu  | gpu-memory-ratio |
        | rdma | rdma             |

    @id:DEV-OLDNAME-2
    Scenario: A node's old name serves both names, from one amount
      Given a node "worker" with 100 kubernetes.io/gpu
      And pod "new" runs with 60 koordinator.sh/gpu
      When pod "old" asks for 60 kubernetes.io/gpu
      Then pod "old" stays pending with "Insufficient koordinator.sh/gpu"

    @id:DEV-OLDNAME-4
    Scenario: Another scheduler's pod with an old name counts under today's
      Given a node "worker" with 100 koordinator.sh/gpu
      And a node "other"
      And pod "foreign" asks for 60 kubernetes.io/gpu:
        """
        spec: {schedulerName: default-scheduler, nodeName: worker}
        """
      When pod "large" asks for 60 koordinator.sh/gpu
      Then pod "large" stays pending with "Insufficient koordinator.sh/gpu"

    @id:DEV-OLDNAME-3
    Scenario: An owner with an old name draws on a reservation with today's
      Given a node "worker"
      And node "worker" has 1 gpu card
      And an available reservation "r" of 100 koordinator.sh/gpu for any pod
      When pod "a" asks for 50 kubernetes.io/gpu
      Then pod "a" is bound using reservation "r"
