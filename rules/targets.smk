"""What a user can ask for besides everything: the tables, the models, the report, a summary, or one stage."""


for target in plan.targets:

    rule:
        name: target
        input:
            lambda _, target=target: session.target(target),
