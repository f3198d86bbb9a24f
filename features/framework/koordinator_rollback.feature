@schedspec @needs:koordinator
Feature: What koord-scheduler gives back when an attempt fails
  Source: Unreserve in the scheduling framework,
  https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve

  Background:
    Given a node "worker" with 8 cpu

  Rule: After a failed Reserve

    @id:FW-KOORD-1 @needs:reserve-faults
    Scenario: The reservation and the card can be used again after a failed Reserve
      Given node "worker" has 1 gpu card
      And an available allocate-once Restricted reservation "slot" of 100 koordinator.sh/gpu for pods labelled "app=ml"
      And the last Reserve plugin fails
      When pod "a" labelled "app=ml" asks for 100 koordinator.sh/gpu
      Then pod "a" is rejected with "fault injected"
      And pod "a" has:
        """
        metadata: {annotations: null}
        """
      When the fault is lifted
      Then pod "a" is bound using reservation "slot"
      And pod "a" is on the cards of reservation "slot"

    @id:FW-KOORD-8 @needs:reserve-faults
    Scenario: A pod that fails Reserve again and again holds no capacity and no card
      Given node "worker" has 1 gpu card
      And the last Reserve plugin fails
      When pod "a" asks for 8 cpu and 1 nvidia.com/gpu
      And 5 seconds pass
      And the fault is lifted
      And pod "b" asks for 8 cpu and 100 koordinator.sh/gpu
      Then pod "b" is given gpu card "0"

  Rule: After a failed PreBind

    @id:FW-KOORD-2 @needs:api-faults
    Scenario: A pod that cannot be annotated is not bound, and uses nothing up
      Given an available allocate-once reservation "slot" of 8 cpu for pods labelled "app=web"
      And annotating a pod fails
      When pod "a" labelled "app=web" asks for 8 cpu
      Then pod "a" is rejected with "fault injected"
      And reservation "slot" is still Available
      When the fault is lifted
      Then pod "a" is bound using reservation "slot"

    @id:FW-KOORD-3 @needs:api-faults
    Scenario: The card can be used by another pod after a failed PreBind
      Given node "worker" has 1 gpu card
      And annotating a pod fails
      When pod "a" asks for 1 nvidia.com/gpu
      Then pod "a" is rejected with "fault injected"
      When pod "a" is deleted
      And the fault is lifted
      And pod "b" asks for 100 koordinator.sh/gpu
      Then pod "b" is given gpu card "0"

  Rule: After a failed Bind

    @id:FW-KOORD-4 @needs:api-faults
    Scenario: An allocateOnce reservation is not used up by a pod that was never bound
      Given an available allocate-once reservation "slot" of 8 cpu for pods labelled "app=web"
      And binding a pod fails
      When pod "a" labelled "app=web" asks for 8 cpu
      Then pod "a" is rejected with "fault injected"
      And reservation "slot" is still Available
      And reservation "slot" is used by no pod
      When pod "a" is deleted
      And the fault is lifted
      And pod "b" labelled "app=web" asks for 8 cpu
      Then pod "b" is bound using reservation "slot"

    @id:FW-KOORD-5 @needs:api-faults
    Scenario: The pod loses its reservation-allocated annotation
      Given an available reusable reservation "pool" of 4 cpu for pods labelled "app=web"
      And binding a pod fails
      When pod "a" labelled "app=web" asks for 1 cpu
      Then pod "a" is rejected with "fault injected"
      And pod "a" has:
        """
        metadata: {annotations: {scheduling.koordinator.sh/reservation-allocated: null}}
        """

    @id:FW-KOORD-6 @needs:api-faults
    Scenario: The retry finds all of a Restricted reservation left
      Given an available reusable Restricted reservation "pool" of 4 cpu for pods labelled "app=web"
      And binding a pod fails
      When pod "a" labelled "app=web" requiring a reservation asks for 4 cpu
      Then pod "a" is rejected with "fault injected"
      When the fault is lifted
      Then pod "a" is bound using reservation "pool"
      And reservation "pool" is used by "a" for 4 cpu

    @id:FW-KOORD-7 @needs:api-faults
    Scenario: The device annotation stays on the unbound pod, and holds no card
      Given node "worker" has 1 gpu card
      And binding a pod fails
      When pod "a" asks for 1 nvidia.com/gpu
      Then pod "a" is rejected with "fault injected"
      And pod "a" has:
        """
        metadata: {annotations: {scheduling.koordinator.sh/device-allocated: <any>}}
        """
      When a reservation "slot" of 100 koordinator.sh/gpu for pods labelled "app=ml" is added
      Then reservation "slot" is given gpu card "0"
