//! The mistakes that the types of the chain rule out.

#[test]
fn the_chains_discipline_is_typed() {
    trybuild::TestCases::new().compile_fail("../tests/compile_fail/*.rs");
}
