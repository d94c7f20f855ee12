pub fn run(_: Option<crate::opening::Source>, _: crate::opening::ViewOptions, _: bool) -> Result<(), String> {
    Ok(())
}
