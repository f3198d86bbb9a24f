@schedspec @needs:koordinator
Feature: Allocate policies
  Source: ReservationAllocatePolicy in the API, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/scheduling/v1alpha1/reservation_types.go

  Background:
    Given a node "worker" with 8 cpu

  Rule: Under Aligned, and with no policy, the node makes up what the reservation lacks

    @id:RSV-POLICY-1
    Scenario Outline: An owner may have what its reservation has left and all that is free, and no more
      Given an available <manner> reservation "pool" of 4 cpu for pods labelled "app=web"
      And pod "stranger" runs with 1 cpu
      When pod "large" labelled "app=web" asks for 7001m cpu
      Then pod "large" stays pending with "Insufficient cpu"
      When pod "exact" labelled "app=web" asks for 7 cpu
      Then pod "exact" is bound using reservation "pool"
      And reservation "pool" is used by "exact" for 7 cpu

      Examples:
        | name    | manner           |
        | default | reusable         |
        | aligned | reusable Aligned |

    @id:RSV-POLICY-2
    Scenario: The owner that overflows an Aligned reservation is an owner all the same
      Given an available reusable Aligned reservation "pool" of 4 cpu and 8Gi memory for pods labelled "app=web"
      When pods "a, b" labelled "app=web" each ask for 2 cpu and 2Gi memory
      And pod "c" labelled "app=web" asks for 3Gi memory
      And pod "d" labelled "app=web" asks for 2Gi memory
      Then reservation "pool" is used by "a, b, c, d" for 4 cpu and 9Gi memory

    @id:RSV-POLICY-3
    Scenario: Small reservations do not add up
      Source: Koordinator issue 2731, https://github.com/koordinator-sh/koordinator/issues/2731

      Given an available reusable Aligned reservation "one" of 3 cpu for pods labelled "app=web"
      And an available reusable Aligned reservation "two" of 3 cpu for pods labelled "app=web"
      And an available reusable Aligned reservation "three" of 2 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" asks for 4 cpu
      Then pod "a" stays pending with "Insufficient cpu by node"

    @id:RSV-POLICY-4
    Scenario: An owner does not overflow into someone else's reservation
      Given an available reusable Aligned reservation "web" of 4 cpu for pods labelled "app=web"
      And an available reusable Aligned reservation "db" of 3 cpu for pods labelled "app=db"
      When pod "a" labelled "app=web" asks for 6 cpu
      Then pod "a" stays pending with "Insufficient cpu"

    @id:RSV-SAFETY-3
    Scenario: What an owner takes beyond its reservation is no longer free
      Source: docs/faults/koordinator-aligned-overflow.md, and
      https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/scheduling/v1alpha1/reservation_types.go

      Given an available reusable Aligned reservation "pool" of 4 cpu for pods labelled "app=web"
      And pod "owner" labelled "app=web" runs with 6 cpu
      When pod "stranger" asks for 2001m cpu
      Then pod "stranger" stays pending with "Insufficient cpu"

  Rule: Under Restricted, owners together get no more of a resource than is reserved

    @id:RSV-POLICY-6
    Scenario: Owners that require the reservation fill it, and the next is refused
      Given an available reusable Restricted reservation "pool" of 4 cpu and 8Gi memory for pods labelled "app=web"
      When pods "a, b" labelled "app=web" requiring a reservation each ask for 2 cpu and 2Gi memory
      And pod "c" labelled "app=web" requiring a reservation asks for 3Gi memory
      Then reservation "pool" is used by "a, b, c" for 4 cpu and 7Gi memory
      When pod "d" labelled "app=web" requiring a reservation asks for 2Gi memory
      Then pod "d" stays pending with "Reservation(s) Insufficient memory"

    @id:RSV-POLICY-7
    Scenario: An owner that does not fit may use free capacity, as a stranger would
      Given an available reusable Restricted reservation "pool" of 3 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" asks for 5 cpu
      Then pod "a" is bound without a reservation

    @id:RSV-POLICY-8
    Scenario: An owner that does not fit cannot add the reservation to free capacity
      Given an available reusable Restricted reservation "pool" of 3 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" asks for 6 cpu
      Then pod "a" stays pending with "Insufficient cpu by node"
      And pod "a" stays pending with "1 Reservation(s) matched owner total"

    @id:RSV-POLICY-9
    Scenario: A resource that is not reserved comes from the node
      Given an available reusable Restricted reservation "pool" of 2 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" asks for 2 cpu and 60Gi memory
      Then pod "a" is bound using reservation "pool"

    @id:RSV-DETAIL-4
    Scenario: A reserved amount of pods caps the number of owners
      Source: the Reservation plugin, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/reservation/plugin.go

      Given an available reusable Restricted reservation "pool" of 4 cpu and 2 pods for pods labelled "app=web"
      When pods "a, b" labelled "app=web" requiring a reservation each ask for 1 cpu
      Then reservation "pool" is used by "a, b"
      When pod "c" labelled "app=web" requiring a reservation asks for 1 cpu
      Then pod "c" stays pending with "Reservation(s) Too many pods"

    @id:RSV-DETAIL-5
    Scenario: The restricted options narrow which resources are capped
      Source: ReservationRestrictedOptions, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/extension/reservation.go

      Given an available reusable Restricted reservation "pool" of 2 cpu and 1Gi memory for pods labelled "app=web":
        """
        metadata:
          annotations:
            scheduling.koordinator.sh/reservation-restricted-options: '{"resources": ["cpu"]}'
        """
      When pod "a" labelled "app=web" requiring a reservation asks for 1 cpu and 4Gi memory
      Then pod "a" is bound using reservation "pool"
      When pod "b" labelled "app=web" requiring a reservation asks for 2 cpu
      Then pod "b" stays pending with "Reservation(s) Insufficient cpu"

    @id:RSV-DETAIL-6
    Scenario: Restricted options that name no reserved resource leave them all capped
      Source: how the options are read, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/util/reservation/reservation.go

      Given an available reusable Restricted reservation "pool" of 2 cpu for pods labelled "app=web":
        """
        metadata:
          annotations:
            scheduling.koordinator.sh/reservation-restricted-options: '{"resources": ["memory"]}'
        """
      When pod "a" labelled "app=web" requiring a reservation asks for 3 cpu
      Then pod "a" stays pending with "Reservation(s) Insufficient cpu"

    @id:RSV-DETAIL-14
    Scenario: A reservation whose restricted options cannot be read serves no one
      Source: how the options are read,
      https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/frameworkext/reservation_info.go

      Given an available Restricted reservation "slot" of 2 cpu for pods labelled "app=web":
        """
        metadata: {annotations: {scheduling.koordinator.sh/reservation-restricted-options: cpu}}
        """
      When pod "a" labelled "app=web" asks for 1 cpu
      Then pod "a" is bound without a reservation

  Rule: A reservation with no policy cannot share a node with one that has a policy

    @id:RSV-POLICY-5
    Scenario Outline: The later of the two is refused
      Given an available <first> reservation "first" of 1 cpu for pods labelled "app=web"
      When a <second> reservation "second" of 1 cpu for pods labelled "app=db" is added
      Then reservation "second" stays pending with "reservation allocate policy conflict"

      Examples:
        | name          | first               | second           |
        | default-first | reusable            | reusable Aligned |
        | default-last  | reusable Restricted | reusable         |

    @id:RSV-POLICY-10
    Scenario: Aligned and Restricted reservations share a node
      Given an available Aligned reservation "first" of 1 cpu for pods labelled "app=web"
      When a Restricted reservation "second" of 1 cpu for pods labelled "app=db" is added
      Then reservation "second" becomes Available on "worker"
