//! Refuses kernels whose sites may update one place, as `sum[0] += x` and `count[bin[i]]++` do.
//!
//! That breaks the promise of independence, but it works on one thread, and programs rely on that.

use super::{Access, Action, Graph, Live, Mask, Obstacle, Op, Step};

pub fn check_sharing(graph: &mut Graph, steps: &[Step]) -> Result<(), Obstacle> {
    let (mut loads, mut stores) = (Vec::new(), Vec::new());
    Step::walk(steps, &mut |step| match &step.action {
        Action::Load(access) => loads.push(access.clone()),
        Action::Store(access) if may_be_common(graph, access) => stores.push((access, step.span)),
        _ => {}
    });
    for &value in &Live::of(graph, steps).values {
        if let Op::Fixed(address) = graph[value].op {
            loads.push(Access { address: graph.polynomial(address), values: vec![value] });
        }
    }
    for (store, span) in stores {
        let root = graph.root(&store.address);
        for load in &loads {
            if graph.root(&load.address) == root && load.is_apart_from(graph, store) != Mask::ALL {
                return Err(Obstacle { what: "this store, which other sites may read".into(), span });
            }
        }
    }
    Ok(())
}

/// Whether nothing in the address's form sets one site's apart from another's.
fn may_be_common(graph: &Graph, store: &Access) -> bool {
    !store.address.values().any(|value| graph[value].op == Op::Lane)
        && (store.address.values().all(|value| !graph.varies(value)) || {
            let inputs = Live::of_values(graph, store.address.values()).values;
            inputs.iter().any(|&value| matches!(graph[value].op, Op::Defined(_)) && graph.varies(value))
        })
}
