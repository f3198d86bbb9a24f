@schedspec @needs:koordinator
Feature: Hints that select and count devices
  Source: DeviceHint in https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/extension/device_share.go

  Background:
    Given a node "worker"

  Rule: A selector leaves out the devices without its labels

    @id:DEV-HINT-1
    Scenario Outline: Only selected cards are given
      Given node "worker" has cards:
        | type   | labels     |
        | <type> | speed=slow |
        | <type> | speed=fast |
      When pod "a" selecting <type> cards "speed=fast" asks for 100 koordinator.sh/<type>
      Then pod "a" is given <type> card "1"
      When pod "b" selecting <type> cards "speed=fast" asks for 100 koordinator.sh/<type>
      Then pod "b" stays pending with "Insufficient <type> devices"

      Examples:
        | type |
        | gpu  |
        | rdma |

    @id:DEV-HINT-2
    Scenario: A hint that cannot be read keeps the pod pending
      Given node "worker" has 1 gpu card
      When pod "a" asks for 1 nvidia.com/gpu
        """
        metadata:
          annotations: {scheduling.koordinator.sh/device-allocate-hint: "gpu: fast"}
        """
      Then pod "a" stays pending with "invalid DeviceAllocateHint annotation"

  Rule: A strategy changes how many devices a request means

    Background:
      Given node "worker" has cards:
        | type | pcie | labels      |
        | rdma | a    | net=compute |
        | rdma | a    | net=compute |
        | rdma | b    | net=storage |

    @id:DEV-HINT-3
    Scenario: ApplyForAll takes the share of every selected device
      When pod "all" with the rdma hint "allocateStrategy=ApplyForAll" asks for 10 koordinator.sh/rdma
      Then pod "all" is given 3 rdma cards with 10 koordinator.sh/rdma each
      When pod "some" with the rdma hint "allocateStrategy=ApplyForAll" selecting rdma cards "net=compute" asks for 10 koordinator.sh/rdma
      Then pod "some" is given rdma cards "0, 1"

    @id:DEV-HINT-6
    Scenario: ApplyForAll with one whole device takes each of them whole
      When pod "all" with the rdma hint "allocateStrategy=ApplyForAll" asks for 100 koordinator.sh/rdma
      Then pod "all" is given 3 rdma cards with 100 koordinator.sh/rdma each

    @id:DEV-HINT-4
    Scenario: ApplyForAll is refused if one device is full
      Given pod "whole" runs with 100 koordinator.sh/rdma
      When pod "all" with the rdma hint "allocateStrategy=ApplyForAll" asks for 10 koordinator.sh/rdma
      Then pod "all" stays pending with "Insufficient rdma devices"

    @id:DEV-HINT-5
    Scenario Outline: RequestsAsCount reads the request as a number of devices
      When pod "a" with the rdma hint "<hint>" asks for 2 koordinator.sh/rdma
      Then pod "a" is given 2 rdma cards with <share> koordinator.sh/rdma each

      Examples:
        | hint                                                          | share |
        | allocateStrategy=RequestsAsCount                              | 1     |
        | allocateStrategy=RequestsAsCount, exclusivePolicy=DeviceLevel | 100   |

    @id:DEV-TOPODETAIL-2
    Scenario: A request for several whole devices ignores the strategy
      When pod "a" with the rdma hint "allocateStrategy=ApplyForAll" asks for 200 koordinator.sh/rdma
      Then pod "a" is given 2 rdma cards with 100 koordinator.sh/rdma each

    @id:DEV-TOPOSAFETY-1
    Scenario: A pod that wants a PCIe switch to itself gets none that is in use
      Source: docs/faults/koordinator-pcie-exclusive.md

      Given pod "a" with the rdma hint "exclusivePolicy=PCIeLevel" selecting rdma cards "net=compute" runs with 100 koordinator.sh/rdma
      When pod "b" with the rdma hint "exclusivePolicy=PCIeLevel" selecting rdma cards "net=compute" asks for 100 koordinator.sh/rdma
      Then pod "b" stays pending

  Rule: A pod with a vfSelector gets one virtual function of each of its devices

    @id:DEV-VF-1
    Scenario: Each virtual function is given once, and again when its pod has gone
      Given node "worker" has cards:
        | type | vfs |
        | rdma | 2   |
      And pod "a" with rdma virtual functions runs with 1 koordinator.sh/rdma
      And pod "b" with rdma virtual functions runs with 1 koordinator.sh/rdma
      When pod "c" with rdma virtual functions asks for 1 koordinator.sh/rdma
      Then pod "a" is given virtual function "0000:00:00.0"
      And pod "b" is given virtual function "0000:00:01.0"
      And pod "c" stays pending with "Insufficient rdma devices"
      When pod "a" is deleted
      Then pod "c" is given virtual function "0000:00:00.0"

    @id:DEV-VF-2
    Scenario: The selector chooses among the groups of functions
      Given node "worker" has cards:
        | type | vfs                          |
        | rdma | 2 net=general                |
        | rdma | 1 net=general; 1 net=storage |
      When pod "a" with rdma virtual functions labelled "net=storage" asks for 1 koordinator.sh/rdma
      Then pod "a" is given virtual function "0000:01:01.0"

    @id:DEV-VF-3
    Scenario: A pod with two devices gets a function of each
      Given node "worker" has cards:
        | type | vfs |
        | rdma | 2   |
        | rdma | 2   |
      When pod "a" with rdma virtual functions with the rdma hint "allocateStrategy=RequestsAsCount" asks for 2 koordinator.sh/rdma
      Then pod "a" is given virtual functions "0000:00:00.0, 0000:01:00.0"

    @id:DEV-VF-4
    Scenario: A node whose devices have no virtual functions is refused
      Given node "worker" has 2 rdma cards
      When pod "a" with rdma virtual functions asks for 1 koordinator.sh/rdma
      Then pod "a" stays pending with "Insufficient rdma VirtualFunctions"
