@schedspec
Feature: What a failed attempt rolls back
  Source: Scheduling framework https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve

  Background:
    Given a node "worker" with 4 cpu

  @id:FW-ROLLBACK-1 @needs:api-faults
  Scenario: After a failed Bind the node's resources can be used again
    Given binding a pod fails
    When pod "a" asks for 4 cpu
    Then pod "a" is rejected with "fault injected"
    When pod "a" is deleted
    And the fault is lifted
    And pod "b" asks for 4 cpu
    Then pod "b" is bound

  @id:FW-ROLLBACK-2 @needs:api-faults
  Scenario: A pod whose Bind failed is tried again
    Given binding a pod fails
    When pod "p" asks for 4 cpu
    Then pod "p" is rejected with "fault injected"
    When the fault is lifted
    Then pod "p" is bound

  @needs:dra
  Rule: Claims

    Background:
      Given a device class "gpu"
      And node "worker" has 1 device
      And a claim "c" for 1 "gpu" device

    @id:FW-ROLLBACK-3 @needs:api-faults
    Scenario: After a failed Bind the pod leaves reservedFor, and the written allocation stays
      Given binding a pod fails
      When pod "p" asks for claim "c"
      Then pod "p" is rejected with "fault injected"
      And claim "c" has:
        """
        status:
          reservedFor: null
          allocation: {devices: {results: [{device: d0}]}}
        """

    @id:FW-ROLLBACK-4 @needs:api-faults
    Scenario: A failed Bind leaves a shared claim's other consumers in place
      Given pod "a" runs with claim "c"
      And binding a pod fails
      When pod "b" asks for claim "c"
      Then pod "b" is rejected with "fault injected"
      And claim "c" is reserved for "a"

    @id:FW-ROLLBACK-5 @needs:api-faults
    Scenario: After a failed PreBind the device is free for another claim
      Given a claim "other" for 1 "gpu" device
      And writing a claim's allocation fails
      When pod "a" asks for claim "c"
      Then pod "a" is rejected with "fault injected"
      And claim "c" is not allocated
      When pod "a" is deleted
      And the fault is lifted
      And pod "b" asks for claim "other"
      Then claim "other" is allocated "d0"

    @id:FW-RESERVE-1 @needs:reserve-faults
    Scenario: After a failed Reserve nothing is written, and the device is free for another claim
      Given a claim "other" for 1 "gpu" device
      And the last Reserve plugin fails
      When pod "a" asks for 4 cpu and claim "c"
      Then pod "a" is rejected with "fault injected"
      And claim "c" is untouched
      When pod "a" is deleted
      And the fault is lifted
      And pod "b" asks for 4 cpu and claim "other"
      Then pod "b" is bound

    @id:FW-ROLLBACK-6 @needs:api-faults
    Scenario: A reservation that could not be written leaves a shared claim as it was
      Given pod "a" runs with claim "c"
      And writing a claim's allocation fails
      When pod "b" asks for claim "c"
      Then pod "b" is rejected with "add reservation to claim"
      And claim "c" is untouched

  @needs:extended-resources @needs:api-faults @exclusive
  Rule: Claims made for extended resources
    Source: KEP-5004 https://kep.k8s.io/5004

    Background:
      Given a device class "gpu" serving "example.com/gpu"
      And node "worker" has 1 device

    @id:FW-EXTENDED-1
    Scenario: After a failed Bind the generated claim goes
      Given binding a pod fails
      When pod "p" asks for 1 example.com/gpu
      Then pod "p" is rejected with "fault injected"
      And claim "p/extended" is gone

    @id:FW-EXTENDED-2
    Scenario: A claim that could not be created takes no device
      Given creating a claim fails
      When pod "p" asks for 1 example.com/gpu
      Then pod "p" is rejected with "fault injected"
      And there are 0 claims
      When the fault is lifted
      Then pod "p" is bound

    @id:FW-EXTENDED-3
    Scenario: A claim that could not be recorded on its pod goes, and the pod is tried again
      Given recording a pod's extended-resource claim fails
      When pod "p" asks for 1 example.com/gpu
      Then pod "p" is rejected with "fault injected"
      And there are 0 claims
      When the fault is lifted
      Then pod "p" is bound
      And there is 1 claim
