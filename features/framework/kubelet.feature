@schedspec @needs:kubelet @exclusive
Feature: Placements that a real kubelet runs
  A real worker's size depends on its host, so these pods compete for a host port.

  Background:
    Given a real worker "worker"

  @id:FW-KUBELET-1
  Scenario: A victim ends gracefully, and only then does its preemptor run
    Source: Pod priority and preemption, https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#graceful-termination-of-preemption-victims

    When pod "low" with priority 10 with host port 18080 asks for nothing:
      """
      spec: {terminationGracePeriodSeconds: 15}
      """
    Then pod "low" is running
    When pod "high" with priority 1000 with host port 18080 asks for nothing
    Then pod "low" is preempted
    And pod "low" ends gracefully before pod "high" is bound
    And pod "high" is running

  @id:FW-KUBELET-2 @needs:koordinator
  Scenario: A reservation's owner runs on what was reserved for it
    Source: upstream's end-to-end tests, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/test/e2e/scheduling/reservation.go

    Given an available allocate-once reservation "slot" of 100m cpu for pods labelled "app=web"
    When pod "owner" labelled "app=web" asks for 100m cpu
    Then pod "owner" is bound to "worker" using reservation "slot"
    And pod "owner" is running
    And reservation "slot" becomes Succeeded

  @id:FW-KUBELET-3 @needs:koordinator
  Scenario: Under koord-scheduler too, a victim ends gracefully and its preemptor runs
    Source: Pod priority and preemption, https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#graceful-termination-of-preemption-victims

    When pod "low" with priority 10 with host port 18081 asks for nothing:
      """
      spec: {terminationGracePeriodSeconds: 15}
      """
    Then pod "low" is running
    When pod "high" with priority 1000 with host port 18081 asks for nothing
    Then pod "low" is preempted
    And pod "low" ends gracefully before pod "high" is bound
    And pod "high" is running
