@schedspec @needs:koordinator
Feature: GPU partitions
  Source: GPUPartition and GPUPartitionSpec in https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/extension/device_share.go

  Rule: An H100 node has partitions of 1, 2, 4 and 8 neighbouring cards

    Background:
      Given a node "worker" labelled "node.koordinator.sh/gpu-model=H100"
      And node "worker" has cards:
        | numa | pcie |
        | 0    | a    |
        | 0    | a    |
        | 0    | b    |
        | 0    | b    |
        | 1    | c    |
        | 1    | c    |
        | 1    | d    |
        | 1    | d    |

    @id:DEV-PARTITION-1
    Scenario: Small pods leave the large partitions whole
      Given pod "one" runs with 1 nvidia.com/gpu
      And pod "two" runs with 2 nvidia.com/gpu
      When pod "four" requiring a partition asks for 4 nvidia.com/gpu
      Then pod "two" is given gpu cards "2, 3"
      And pod "four" is given gpu cards "4, 5, 6, 7"

    @id:DEV-PARTITION-2
    Scenario: Partitions are only preferred, unless the pod requires one
      When pod "strict" requiring a partition asks for 3 nvidia.com/gpu
      Then pod "strict" stays pending with "Unsupported number of GPU requests"
      When pod "easy" asks for 3 nvidia.com/gpu
      Then pod "easy" is given 3 gpu cards

    @id:DEV-PARTITION-3
    Scenario: A node that honors its partitions requires one of every pod with whole cards
      Given node "worker" becomes labelled "node.koordinator.sh/gpu-partition-policy=Honor"
      When pod "three" asks for 3 nvidia.com/gpu
      Then pod "three" stays pending with "Unsupported number of GPU requests"
      When pod "share" asks for 30 koordinator.sh/gpu
      Then pod "share" is given 1 gpu card

    @id:DEV-PARTITION-4
    Scenario: A share or an unhealthy card spoils its partition
      Given pod "share" runs with 10 koordinator.sh/gpu
      And gpu card 7 of node "worker" becomes unhealthy
      When pod "four" requiring a partition asks for 4 nvidia.com/gpu
      Then pod "four" stays pending with "Insufficient Partitioned GPU Devices"

    @id:DEV-TOPOSAFETY-3
    Scenario: A partition does not override a required scope
      Source: docs/faults/koordinator-partition-beats-scope.md

      When pod "a" with the gpu hint "requiredTopologyScope=PCIe" asks for 4 nvidia.com/gpu
      Then pod "a" stays pending

  Rule: A Device may list its own partitions

    Background:
      Given a node "worker"
      And node "worker" has 4 gpu cards

    @id:DEV-PARTITION-5
    Scenario: A pod that requires a partition needs a node with a table
      When pod "a" requiring a partition asks for 2 nvidia.com/gpu
      Then pod "a" stays pending with "missing GPU Partition Table"

    @id:DEV-PARTITION-6
    Scenario: Cards are given as the table lists them, if the Device honors it
      Given device list "worker" is patched
        """
        metadata:
          labels: {node.koordinator.sh/gpu-partition-policy: Honor}
          annotations:
            scheduling.koordinator.sh/gpu-partitions: '{"2": [{"minors": [1, 3]}]}'
        """
      And pod "a" runs with 2 nvidia.com/gpu
      When pod "b" asks for 2 nvidia.com/gpu
      Then pod "a" is given gpu cards "1, 3"
      And pod "b" stays pending with "Insufficient Partitioned GPU Devices"

    @id:DEV-PARTITION-7
    Scenario: A pod's ringBusBandwidth is the least that it accepts
      Given device list "worker" is patched
        """
        metadata:
          annotations:
            scheduling.koordinator.sh/gpu-partitions: |
              {"2": [{"minors": [0, 1], "ringBusBandwidth": "100Gi"}, {"minors": [2, 3], "ringBusBandwidth": "400Gi"}]}
        """
      And pod "a" requiring a partition with "ringBusBandwidth=200Gi" runs with 2 nvidia.com/gpu
      When pod "b" requiring a partition with "ringBusBandwidth=200Gi" asks for 2 nvidia.com/gpu
      Then pod "a" is given gpu cards "2, 3"
      And pod "b" stays pending with "Insufficient Partitioned GPU Devices"

    @id:DEV-PARTITION-8
    Scenario Outline: A garbled table is no table
      Given device list "worker" is patched
        """
        metadata:
          annotations: {scheduling.koordinator.sh/gpu-partitions: '<table>'}
        """
      When pod "a" requiring a partition asks for 2 nvidia.com/gpu
      Then pod "a" stays pending with "missing GPU Partition Table"

      Examples:
        | name      | table                                                   |
        | no-json   | {                                                       |
        | no-amount | {"2": [{"minors": [0, 1], "ringBusBandwidth": "fast"}]} |

    @id:DEV-PARTITION-9
    Scenario: One card is taken where it spoils no pair
      Given device list "worker" is patched
        """
        metadata:
          annotations:
            scheduling.koordinator.sh/gpu-partitions: |
              {"1": [{"minors": [0], "allocationScore": 1}, {"minors": [3], "allocationScore": 1}],
               "2": [{"minors": [0, 1], "allocationScore": 1}]}
        """
      When pod "a" requiring a partition asks for 1 nvidia.com/gpu
      Then pod "a" is given gpu card "3"

    @id:DEV-TOPOSAFETY-4
    Scenario: A Restricted pod gets the partition with the highest score
      Source: docs/faults/koordinator-partition-score.md

      Given device list "worker" is patched
        """
        metadata:
          annotations:
            scheduling.koordinator.sh/gpu-partitions: |
              {"2": [{"minors": [0, 1], "allocationScore": 10}, {"minors": [2, 3], "allocationScore": 1}]}
        """
      When pod "a" requiring a partition with "allocatePolicy=Restricted" asks for 2 nvidia.com/gpu
      Then pod "a" is given gpu cards "0, 1"
