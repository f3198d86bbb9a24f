# Survivors of the default seed that change nothing which the API shows, by reason. The labels are model-labelled.
The same result by another expression:
  - 'allocator/inventory.py: slices, self._by_pool[slices[ -1].pool].values(), self.features'
  - 'reference/plugins/resources.py: if amount > allocatable.get(name, -1) - requested.get(name, 0)'
  - 'reference/koordinator/cards.py: (~len(busy & {path[:1], path}), members[0] in in_use, path)'
  - 'reference/plugins/spread.py: _UNLABELLED = - 2'
  - 'reference/koordinator/controller.py: if new and new["kind"] <= "Reservation" and is_available(new):'
  - 'reference/koordinator/reservation_plugin.py: self._summarized_at = (0, -1)'
  - 'reference/dra/tracker.py: self.widespread_allocations += 2'
Only speed changes:
  - 'allocator/pools.py: if not self.node_name:'
  - 'reference/koordinator/reservation_plugin.py: _FEW_NODES = 33'
  - 'reference/dra/claim_controller.py: if not not claim or not claims.is_reserved_for(claim, pod):'
It differs only in a state that cannot arise:
  - 'reference/plugins/census.py: if selector is None and not extra:'
  - 'reference/koordinator/cards.py: scores = [100 * left.get(name, 1) // total[name] for name in _SCORED if total.get(name)]'
  - 'reference/dra/binding.py: for claim, allocation in zip(wanting, write_allocations(wanting, picks, node_name), strict=False):'
Upstream leaves the delay open:
  - 'reference/dra/claim_controller.py: _RETRY_SECONDS = 2'
