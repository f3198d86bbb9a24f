@schedspec @needs:koordinator
Feature: Which card a pod gets
  These hold for DeviceShare's default scoring strategy, LeastAllocated.

  Background:
    Given a node "worker"

  Rule: Without topology, the emptiest card wins, and then the lowest minor
    Source: the design of device scoring, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/docs/proposals/scheduling/20230802-device-share-supports-scoring.md

    @id:DEV-CHOICE-1
    Scenario Outline: Shares spread over the cards
      Given node "worker" has 2 <type> cards
      And pod "a" runs with 40 koordinator.sh/<type>
      And pod "b" runs with 20 koordinator.sh/<type>
      When pod "c" asks for 20 koordinator.sh/<type>
      Then pod "a" is given <type> card "0"
      And pod "b" is given <type> card "1"
      And pod "c" is given <type> card "1"

      Examples:
        | type |
        | gpu  |
        | rdma |
        | fpga |

    @id:DEV-CHOICE-2
    Scenario: A request in bytes goes to the card that it leaves emptiest
      Given node "worker" has cards:
        | memory |
        | 16Gi   |
        | 80Gi   |
      When pod "a" asks for 8Gi koordinator.sh/gpu-memory
      Then pod "a" is given gpu card "1"

    @id:DEV-CHOICE-3
    Scenario: Of nodes that are otherwise alike, the one with the emptier cards wins
      Given a node "other"
      And node "worker" has 2 gpu cards
      And node "other" has 2 gpu cards
      And pod "small" runs on "other" with 10 koordinator.sh/gpu
      And pod "large" runs on "worker" with 90 koordinator.sh/gpu
      When pod "a" asks for 10 koordinator.sh/gpu
      Then pod "a" is bound to "other"

    @id:DEV-CHOICE-5
    Scenario: It is the share of a card that is left that counts, not the bytes
      Given node "worker" has cards:
        | memory |
        | 80Gi   |
        | 16Gi   |
      And pod "a" runs with 10 koordinator.sh/gpu-memory-ratio
      When pod "b" asks for 10 koordinator.sh/gpu-memory-ratio
      Then pod "b" is given gpu card "1"

    @id:DEV-CHOICE-6
    Scenario: A difference of two in a hundred decides between cards
      Given node "worker" has 2 gpu cards
      And pod "a" runs with 32 koordinator.sh/gpu
      And pod "b" runs with 30 koordinator.sh/gpu
      When pod "c" asks for 10 koordinator.sh/gpu
      Then pod "c" is given gpu card "1"

    @id:DEV-CHOICE-7
    Scenario: A request in bytes passes over an unhealthy card
      Given node "worker" has 2 gpu cards
      And gpu card 0 of node "worker" becomes unhealthy
      When pod "a" asks for 4Gi koordinator.sh/gpu-memory
      Then pod "a" is given gpu card "1"

    @id:DEV-CHOICE-11
    Scenario: Topology plays no part in the choice of an RDMA device or an FPGA
      Given node "worker" has cards:
        | type | numa | pcie |
        | rdma | 0    | a    |
        | rdma | 1    | b    |
        | fpga | 0    | a    |
        | fpga | 1    | b    |
      And pod "a" runs with 30 koordinator.sh/rdma and 30 koordinator.sh/fpga
      When pod "b" asks for 30 koordinator.sh/rdma and 30 koordinator.sh/fpga
      Then pod "b" is off the cards of pod "a"

    @id:DEV-CHOICE-12
    Scenario Outline: A card that the pod would fill earns its reservation nothing, so the tighter fit wins
      Given node "worker" has 2 rdma cards
      And pod "earlier" runs with 100 koordinator.sh/rdma
      And an available Restricted reservation "card" of 4 cpu and 100 koordinator.sh/rdma for pods labelled "app=web"
      And an available Restricted reservation "cpu" of <cpu> cpu for pods labelled "app=web"
      And pod "earlier" is deleted
      When pod "a" labelled "app=web" asks for 1 cpu and 100 koordinator.sh/rdma
      Then pod "a" is bound using reservation "<winner>"

      Examples:
        | cpu | winner |
        | 1   | cpu    |
        | 4   | card   |

    @id:DEV-CHOICE-13
    Scenario: A node with no Device gets no points from DeviceShare
      Given a node "plain" with 100 koordinator.sh/rdma
      And node "worker" has 1 rdma card
      And pod "tenant" runs on "plain" with 3 cpu and 24Gi memory
      When pod "a" asks for 100 koordinator.sh/rdma
      Then pod "a" is bound to "worker"

  Rule: With topology, a pod's GPUs are as close together as they can be
    Source: the GPU allocator, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/deviceshare/allocator_gpu.go

    Background:
      Given node "worker" has cards:
        | numa | pcie |
        | 0    | a    |
        | 1    | b    |
        | 1    | c    |
        | 0    | d    |
        | 1    | c    |

    @id:DEV-TOPOLOGY-1
    Scenario Outline: One PCIe switch is tried first, then one NUMA node, then the whole node
      When pod "a" asks for <count> nvidia.com/gpu
      Then pod "a" is given gpu cards "<minors>"

      Examples:
        | scope | count | minors     |
        | pcie  | 2     | 2, 4       |
        | numa  | 3     | 1, 2, 4    |
        | node  | 4     | 0, 1, 2, 3 |

    @id:DEV-TOPOLOGY-2
    Scenario: A NUMA node that is in use is filled before another is begun
      Given pod "a" runs with 2 nvidia.com/gpu
      When pod "b" asks for 1 nvidia.com/gpu
      Then pod "b" is given gpu card "1"

    @id:DEV-TOPOLOGY-3
    Scenario: A PCIe switch that is in use is filled before another is begun
      Given pod "a" runs with 30 koordinator.sh/gpu
      When pod "b" asks for 30 koordinator.sh/gpu
      Then pod "b" is given gpu card "0"

    @id:DEV-TOPOLOGY-4
    Scenario: Under one switch, a share goes to an untouched card
      Given pod "old" asks for nothing:
        """
        metadata:
          annotations:
            scheduling.koordinator.sh/device-allocated: >
              {"gpu": [{"minor": 2, "resources": {"koordinator.sh/gpu-memory-ratio": "25", "koordinator.sh/gpu-memory": "4Gi"}}]}
        spec: {nodeName: worker}
        """
      When pod "a" asks for 30 koordinator.sh/gpu
      Then pod "a" is given gpu card "4"

    @id:DEV-TOPOLOGY-5
    Scenario: Shares of several cards take no account of topology
      When pod "a" asks for 2 koordinator.sh/gpu.shared and 100 koordinator.sh/gpu-memory-ratio
      Then pod "a" is given gpu cards "0, 1"

    @id:DEV-TOPOLOGY-6
    Scenario: Of two switches that are in use, a share goes to the one with an untouched card
      Given pod "old" asks for nothing:
        """
        metadata:
          annotations:
            scheduling.koordinator.sh/device-allocated: >
              {"gpu": [{"minor": 1, "resources": {"koordinator.sh/gpu-memory-ratio": "25", "koordinator.sh/gpu-memory": "4Gi"}},
                       {"minor": 2, "resources": {"koordinator.sh/gpu-memory-ratio": "25", "koordinator.sh/gpu-memory": "4Gi"}}]}
        spec: {nodeName: worker}
        """
      When pod "a" asks for 30 koordinator.sh/gpu
      Then pod "a" is given gpu card "4"
