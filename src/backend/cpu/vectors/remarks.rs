//! Says what the vectoriser did with a kernel, or why it did nothing.

use crate::diagnostics::{Code, Diagnostic};
use crate::ir::{FunctionId, Program};
use crate::source::Span;
use crate::vector::{Action, HelperPlan, Obstacle, Plan, Setup, Shape, Step};

pub fn of_kernel(tlp: Span, plan: Result<&Plan, &Obstacle>) -> Diagnostic<Span> {
    plan.map_or_else(|obstacle| refusal("this TLP", tlp, obstacle), |plan| description(tlp, plan))
}

pub fn of_helper(
    program: &Program,
    id: FunctionId,
    plan: Result<&HelperPlan, &Obstacle>,
) -> Diagnostic<Span> {
    let function = &program.functions[id];
    let plan = match plan {
        Ok(plan) => plan,
        Err(obstacle) => return refusal("this function", function.span, obstacle),
    };
    let message =
        format!("this function runs {} sites at a time for kernels that cannot see it", HelperPlan::LANES);
    let parameters = function.definition.iter().flat_map(|definition| &definition.parameters);
    parameters.zip(&plan.shapes).fold(
        Diagnostic::new(Code::Vectorised, message).at(function.span),
        |remark, (&id, shape)| match shape {
            Shape::Consecutive => remark.label(program.variables[id].span, "if this counts the sites"),
            Shape::Uniform => remark.label(program.variables[id].span, "if they share this"),
            Shape::Private => remark.label(program.variables[id].span, "if this is a private variable"),
            Shape::Linear | Shape::Any => remark,
        },
    )
}

fn refusal(subject: &str, span: Span, obstacle: &Obstacle) -> Diagnostic<Span> {
    let message = format!("{subject} is not vectorised, because of {}", obstacle.what);
    let remark = Diagnostic::new(Code::NotVectorised, message).at(span);
    if obstacle.span == span { remark } else { remark.label(obstacle.span, "this stands in the way") }
}

fn description(tlp: Span, plan: &Plan) -> Diagnostic<Span> {
    let mut done = vec![format!("this TLP runs {} sites at a time", plan.lanes)];
    let count = |is_wanted: bool| {
        plan.setup
            .iter()
            .filter(|it| matches!(it, Setup::Narrow(bound) if bound.is_guard == is_wanted))
            .count()
    };
    done.extend(plan.any_site.as_ref().map(|_| "each lane of a chunk is a site".to_owned()));
    done.extend(plan.setup.iter().find_map(|check| match check {
        Setup::Nest { rows, .. } => {
            Some(format!("its divisions became a {}-D loop nest", 2 + u8::from(rows.is_some())))
        }
        _ => None,
    }));
    done.extend((count(true) > 0).then(|| "its tests of coordinates became loop bounds".to_owned()));
    done.extend((count(false) > 0).then(|| "the ends of each row run apart".to_owned()));
    done.extend(
        (plan.stages.len() > 1).then(|| format!("its streams are split into {} stages", plan.stages.len())),
    );
    let gathers = |step: &Step| matches!(step.action, Action::Accumulate(..));
    if plan.stages.iter().any(|stage| Step::any(&stage.steps, gathers)) {
        done.push("each thread gathers its atomic operations".into());
    }

    let mut remark = Diagnostic::new(Code::Vectorised, done.join("; ")).at(tlp);
    let traffic = &plan.cost.traffic;
    for (tally, what) in [
        (traffic.strided, "strided accesses; an SoA layout would be faster"),
        (traffic.scattered, "gathers and scatters"),
        (traffic.calls, "calls that each lane makes in turn, unless the callee has a form for vectors"),
    ] {
        if let Some((span, count)) = tally {
            remark = remark.label(span, format!("the first of {count} {what}"));
        }
    }
    for obstacle in &plan.avoided {
        remark = remark.label(
            obstacle.span,
            format!("a launch that comes here runs plain code, because of {}", obstacle.what),
        );
    }
    remark
}
