@schedspec @needs:koordinator
Feature: Koordinator's gangs
  A refused gang's words vary by member and by round, so few scenarios quote them.
  Source: https://github.com/koordinator-sh/koordinator/tree/v1.8.0/pkg/scheduler/plugins/coscheduling

  Background:
    Given a node "a" with 4 cpu
    And a node "b" with 4 cpu

  Rule: A gang is bound whole or not at all

    @id:KGANG-WHOLE-1
    Scenario: A gang that fits is bound across nodes
      When gang "job" of 4 asks for 2 cpu
      Then gang "job" is bound

    @id:KGANG-WHOLE-2
    Scenario: One member too many keeps all of them out
      When gang "job" of 5 asks for 2 cpu
      Then gang "job" stays pending with "Insufficient cpu"

    @id:KGANG-WHOLE-3
    Scenario: Free room that is split between nodes does not add up
      When gang "job" of 2 asks for 3 cpu
      And gang "other" of 2 asks for 2 cpu
      Then gang "job" is bound
      And gang "other" stays pending

    @id:KGANG-WHOLE-4
    Scenario: A refused gang keeps no room
      When gang "job" of 3 asks for 4 cpu
      Then gang "job" stays pending
      When pod "later" asks for 4 cpu
      Then pod "later" is bound

    @id:KGANG-WHOLE-5
    Scenario: Members beyond the minimum are bound as far as they fit
      When gang "job" of 2 asks for 2 cpu
      Then gang "job" is bound
      When pods "x, y, z" in gang "job" each ask for 2 cpu
      Then gang "job" has 4 members bound

    @id:KGANG-WHOLE-6
    Scenario: Members that need a host port each need a node each
      When gang "job" of 3 with host port 8080 asks for 1 cpu
      Then gang "job" stays pending with "free ports"

    @id:KGANG-WHOLE-7
    Scenario: One member that fits nowhere holds back the others
      Given a gang "job" of at least 2
      When pod "worker" in gang "job" asks for 1 cpu
      And pod "leader" in gang "job" selecting nodes "pool=none" asks for 1 cpu
      Then gang "job" stays pending

    @id:KGANG-WHOLE-8
    Scenario: NonStrict mode binds no part of a gang either
      Given a gang "job" of at least 3:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/mode: NonStrict
        """
      When gang "job" of 3 asks for 4 cpu
      Then gang "job" stays pending

    @id:KGANG-WHOLE-9
    Scenario Outline: Members share out a node's cards
      Given node "a" has 2 gpu cards
      When gang "job" of 3 asks for <share> koordinator.sh/gpu
      Then gang "job" <outcome>

      Examples:
        | name | share | outcome |
        | fits | 50 | is bound |
        | split | 60 | stays pending |

    @id:KGANG-WHOLE-10
    Scenario: Members that must keep apart need a node each
      When gang "job" of 3 labelled "app=train" asks for 1 cpu:
        """
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: train}}}
        """
      Then gang "job" stays pending with "anti-affinity"

    @id:KGANG-WAKE-1 @exclusive
    Scenario: A new node lets a refused gang in
      When gang "job" of 3 asks for 4 cpu
      Then pod "job-0" is rejected with "available"
      When a node "c" with 4 cpu is added
      Then gang "job" is bound

    @id:KGANG-SAFETY-1
    Scenario: A pod's end lets a refused gang in
      Given pod "first" runs with 4 cpu
      When gang "job" of 2 asks for 4 cpu
      Then pod "job-0" is rejected with "available"
      When pod "first" is deleted
      Then gang "job" is bound

  Rule: A gang is not tried until it is complete

    @id:KGANG-HOLD-1
    Scenario: The last member releases the others
      Given a gang "job" of at least 3
      When pods "x, y" in gang "job" each ask for 1 cpu
      Then pod "x" is held
      And pod "y" is held
      When pod "z" in gang "job" asks for 1 cpu
      Then gang "job" is bound

    @id:KGANG-HOLD-2
    Scenario: A PodGroup may come after its pods
      When pods "x, y" in gang "job" each ask for 1 cpu
      Then pod "x" is held
      When a gang "job" of at least 2
      Then gang "job" is bound

    @id:KGANG-HOLD-3
    Scenario: A lower minimum releases a gang
      Given a gang "job" of at least 3
      When pods "x, y" in gang "job" each ask for 1 cpu
      Then pod "x" is held
      When Koordinator pod group "job" is patched:
        """
        spec: {minMember: 2}
        """
      Then gang "job" is bound

    @id:KGANG-HOLD-4
    Scenario: A deleted member no longer counts
      Given a gang "job" of at least 2
      When pod "x" in gang "job" asks for 1 cpu
      And pod "x" is deleted
      And pod "y" in gang "job" asks for 1 cpu
      Then pod "y" is held

    @id:KGANG-SAFETY-2
    Scenario: A member with a scheduling gate holds back the others
      Source: docs/faults/koordinator-gated-member.md

      Given a gang "job" of at least 2
      When pod "gated" in gang "job" asks for 1 cpu:
        """
        spec: {schedulingGates: [{name: example.com/queue}]}
        """
      And pod "free" in gang "job" asks for 1 cpu
      Then pod "free" is held

    @id:KGANG-SAFETY-3
    Scenario: A late PodGroup releases the members beyond its minimum too
      Source: docs/faults/koordinator-surplus-sleeps.md

      When pods "x, y, z" in gang "job" each ask for 1 cpu
      Then pod "x" is held
      When a gang "job" of at least 2
      Then gang "job" is bound

  Rule: Pods can declare a gang without a PodGroup

    @id:KGANG-MEMBER-1
    Scenario Outline: Annotations name the gang and its minimum
      When pods "x, y, z" each ask for <cpu> cpu:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/name: job
            gang.scheduling.koordinator.sh/min-available: "3"
        """
      Then gang "job" <outcome>

      Examples:
        | name | cpu | outcome |
        | fits | 2 | is bound |
        | too-big | 3 | stays pending |

    @id:KGANG-MEMBER-2
    Scenario: The older labels do the same
      When pod "x" labelled "pod-group.scheduling.sigs.k8s.io/name=job, pod-group.scheduling.sigs.k8s.io/min-available=2" asks for 1 cpu
      Then pod "x" is held
      When pod "y" labelled "pod-group.scheduling.sigs.k8s.io/name=job" asks for 1 cpu
      Then gang "job" is bound

    @id:KGANG-MEMBER-3
    Scenario: A gang with no minimum never starts
      When pods "x, y" each ask for 1 cpu:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/name: job
        """
      Then pod "x" is held

    @id:KGANG-MEMBER-4
    Scenario: The PodGroup's minimum wins over a pod's
      Given a gang "job" of at least 2
      When pod "x" in gang "job" asks for 1 cpu:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/min-available: "1"
        """
      Then pod "x" is held

    @id:KGANG-MEMBER-5
    Scenario: Gangs of one name in two namespaces are two gangs
      When pods "research/x, sales/y" each ask for 1 cpu:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/name: job
            gang.scheduling.koordinator.sh/min-available: "2"
        """
      Then pod "research/x" is held
      And pod "sales/y" is held

    @id:KGANG-DETAIL-1
    Scenario: The first pod that states a minimum sets it
      When pod "x" asks for 1 cpu:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/name: job
            gang.scheduling.koordinator.sh/min-available: "3"
        """
      And pod "y" asks for 1 cpu:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/name: job
            gang.scheduling.koordinator.sh/min-available: "2"
        """
      Then pod "y" is held

  Rule: The gangs of a group pass together

    @id:KGANG-GROUP-5
    Scenario: The later of two names waits for the earlier too
      Given a gang "a" of at least 1:
        """
        metadata: {annotations: {gang.scheduling.koordinator.sh/groups: '["default/a", "default/b"]'}}
        """
      And a gang "b" of at least 1:
        """
        metadata: {annotations: {gang.scheduling.koordinator.sh/groups: '["default/a", "default/b"]'}}
        """
      When gang "b" of 1 asks for 1 cpu
      Then pod "b-0" is held
      When gang "a" of 1 asks for 1 cpu
      Then gang "a" is bound
      And gang "b" is bound

    @id:KGANG-GROUP-1
    Scenario: A complete gang waits for its partner
      Given a gang "a" of at least 2:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/groups: '["default/a", "default/b"]'
        """
      And a gang "b" of at least 1:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/groups: '["default/a", "default/b"]'
        """
      When gang "a" of 2 asks for 2 cpu
      Then pod "a-0" is held
      When gang "b" of 1 asks for 2 cpu
      Then gang "a" is bound
      And gang "b" is bound

    @id:KGANG-GROUP-2
    Scenario: A partner that does not fit keeps both out
      Given a gang "a" of at least 2:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/groups: '["default/a", "default/b"]'
        """
      And a gang "b" of at least 1:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/groups: '["default/a", "default/b"]'
        """
      When gang "a" of 2 asks for 1 cpu
      And gang "b" of 1 asks for 5 cpu
      Then pod "b-0" stays pending
      And pod "a-0" has:
        """
        spec: {nodeName: null}
        """

    @id:KGANG-GROUP-3
    Scenario: A partner that does not exist holds a gang
      Given a gang "a" of at least 1:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/groups: '["default/a", "default/b"]'
        """
      When gang "a" of 1 asks for 1 cpu
      Then pod "a-0" is held

    @id:KGANG-GROUP-4
    Scenario: A group may span namespaces
      When pod "research/x" asks for 1 cpu:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/name: a
            gang.scheduling.koordinator.sh/min-available: "1"
            gang.scheduling.koordinator.sh/groups: '["research/a", "sales/b"]'
        """
      Then pod "research/x" is held
      When pod "sales/y" asks for 1 cpu:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/name: b
            gang.scheduling.koordinator.sh/min-available: "1"
            gang.scheduling.koordinator.sh/groups: '["research/a", "sales/b"]'
        """
      Then pod "research/x" is bound
      And pod "sales/y" is bound

  Rule: The match policy says which members count towards the minimum

    @id:KGANG-POLICY-1
    Scenario Outline: One of two running members is replaced
      Given a gang "job" of at least 2:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/match-policy: <name>
        """
      When gang "job" of 2 asks for 1 cpu
      Then gang "job" is bound
      When pod "job-0" is deleted
      And pod "new" in gang "job" asks for 1 cpu
      Then pod "new" <outcome>

      Examples:
        | name | outcome |
        | once-satisfied | is bound |
        | waiting-and-running | is bound |

    @id:KGANG-POLICY-2
    Scenario Outline: All members end, and one comes back
      Given a gang "job" of at least 2:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/match-policy: <name>
        """
      When gang "job" of 2 asks for 1 cpu
      Then gang "job" is bound
      When pod "job-0" is deleted
      And pod "job-1" is deleted
      And pod "new" in gang "job" asks for 1 cpu
      Then pod "new" <outcome>

      Examples:
        | name | outcome |
        | once-satisfied | is bound |
        | waiting-and-running | is held |
        | only-waiting | is held |

    @id:KGANG-POLICY-3
    Scenario: Under only-waiting, running members do not count
      Given a gang "job" of at least 2:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/match-policy: only-waiting
        """
      When gang "job" of 2 asks for 1 cpu
      Then gang "job" is bound
      When pod "third" in gang "job" asks for 1 cpu
      Then pod "third" is rejected with "already been attempted"
      When pod "fourth" in gang "job" asks for 1 cpu
      Then gang "job" is bound

    @id:KGANG-POLICY-4
    Scenario: Under waiting-and-running, a replacement needs the rest of the minimum
      Given a gang "job" of at least 3:
        """
        metadata:
          annotations:
            gang.scheduling.koordinator.sh/match-policy: waiting-and-running
        """
      And pod "old" in gang "job" runs with 1 cpu:
        """
        spec: {nodeName: a}
        """
      When pod "x" in gang "job" asks for 1 cpu
      Then pod "x" is held
      When pod "y" in gang "job" asks for 1 cpu
      Then gang "job" is bound

    @id:KGANG-DETAIL-2
    Scenario: Under once-satisfied, one member that was created on a node lifts the minimum
      Given a gang "job" of at least 3
      And pod "old" in gang "job" runs with 1 cpu:
        """
        spec: {nodeName: a}
        """
      When pod "x" in gang "job" asks for 1 cpu
      Then pod "x" is bound

    @id:KGANG-RESTART-1 @exclusive @needs:restart
    Scenario: After a restart, a running gang still takes a single new member
      When gang "job" of 2 asks for 1 cpu
      Then gang "job" is bound
      When pod "job-0" is deleted
      And the scheduler restarts
      And pod "new" in gang "job" asks for 1 cpu
      Then pod "new" is bound
