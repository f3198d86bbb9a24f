# The behaviours that Koordinator's end-to-end scheduling tests check (test/e2e/scheduling at a7a1b76b), in our
# own words, each with the scenario that specifies it.

# reservation.go
- {case: one pod uses up an allocateOnce reservation of cpu and memory, scenario: RSV-ONCE-3}
- {case: a reusable reservation serves two pods, scenario: RSV-REUSE-1}
- {case: reserving all of a resource keeps other pods out, scenario: RSV-HOLD-1}
- {case: the rest of a node can be reserved beside a used reservation, scenario: RSV-REUSE-2}
- {case: an affinity that no reservation meets keeps the pod pending, scenario: RSV-AFFINITY-2}
- {case: an affinity picks its reservation, scenario: RSV-AFFINITY-3}
- {case: a Restricted reservation takes three pods and refuses the fourth, scenario: RSV-POLICY-6}
- {case: the fourth pod overflows an Aligned reservation, scenario: RSV-POLICY-2}
- {case: small Aligned reservations that fill a node do not serve a larger owner, scenario: RSV-POLICY-3}
- {case: an owner gets in despite anti-affinity with its reservation, scenario: RSV-TOPOLOGY-1}
- {case: a stranger is kept out by anti-affinity with a reservation, scenario: RSV-TOPOLOGY-2}
- {case: four owners spread evenly over two nodes, scenario: RSV-TOPOLOGY-5}

# reservation_scheduling.go
- {case: a reservation fails after its ttl, scenario: RSV-EXPIRY-1}
- {case: a pod that tolerates a reservation's taint uses it, scenario: RSV-TAINT-2}
- {case: a reservation stays Succeeded after its pod is deleted, scenario: RSV-ONCE-7}
- {case: the template's node affinity places the reservation, scenario: RSV-LIFE-5}
- {case: a pod that the owner selector matches is an owner, scenario: RSV-OWNER-1}
- {case: a pod that the owner selector does not match is no owner, scenario: RSV-OWNER-2}

# hostport.go
- {case: a reusable reservation's port serves one pod, scenario: RSV-PORT-3}
- {case: an allocateOnce reservation's port serves one pod, scenario: RSV-SAFETY-4}
- {case: reserved ports pass to owners, scenario: RSV-PORT-4}

# preemption.go
- {case: a pod is preempted for its GPU, scenario: DEV-PREEMPT-1}
- {case: a stranger cannot preempt an owner for a GPU, scenario: DEV-PREEMPT-2}
- {case: an owner preempts an owner for a GPU, scenario: DEV-PREEMPT-3}
- {case: a pod is preempted for cpu and memory, scenario: RSV-PREEMPT-3}
- {case: an owner is preempted for cpu and memory inside a reservation, scenario: RSV-PREEMPT-6}
- {case: a pod is preempted for an extended resource, scenario: RSV-PREEMPT-3}
- {case: a stranger cannot preempt an owner, scenario: RSV-PREEMPT-4}
- {case: an owner preempts an owner under the default policy, scenario: RSV-PREEMPT-6}
- {case: an owner preempts an owner under Restricted, scenario: RSV-PREEMPT-6}

# deviceshare.go
- {case: one of several matching pods gets a reserved half GPU, scenario: DEV-RESERVED-12}
- {case: strangers fill the GPUs around one owner of a half GPU, scenario: DEV-RESERVED-3}
- {case: a Restricted half GPU refuses a second owner, scenario: DEV-RESERVED-13}
- {case: two Restricted GPUs take two pods of 60% and refuse the third, scenario: DEV-RESERVED-14}
- {case: two pods of 40% share the card of an Aligned half GPU, scenario: DEV-RESERVED-8}
- {case: the third pod of 40% goes to another card, scenario: DEV-RESERVED-9}
- {case: on a busy node an Aligned half GPU takes one owner and refuses the next, scenario: DEV-RESERVED-10}
- {case: four Aligned half GPUs take four pods of 30% and refuse the fifth, scenario: DEV-RESERVED-11}
