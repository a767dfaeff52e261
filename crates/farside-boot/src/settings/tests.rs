use super::*;

fn read(variables: &[(&str, &str)]) -> Result<Settings, Error> {
    Settings::read(&|name| {
        let found = variables.iter().find(|(known, _)| *known == name);
        found.map(|(_, value)| value.into())
    })
}

#[test]
fn sizes_are_read_in_the_standards_syntax_and_as_people_type_them() {
    for (text, bytes) in [
        ("0", 0),
        ("20m", 20_971_520),
        ("3.1M", 3_250_586),
        (".5m", 524_288),
        ("20kk", 20_480),
        ("2GB", 2 << 30),
        (" 2 GiB ", 2 << 30),
        ("1T", 1 << 40),
        ("1e6", 1_000_000),
        ("100 bytes", 100),
        ("9007199254740993", 9_007_199_254_740_993),
    ] {
        assert_eq!(parse_size(text), Ok(bytes), "{text}");
    }
    for text in [
        "",
        "-1",
        "lots",
        "1,5G",
        "2x",
        "1.2.3m",
        "nan",
        "1e30",
        "99999999t",
    ] {
        assert!(parse_size(text).is_err(), "{text}");
    }
}

#[test]
fn times_are_read_with_and_without_units() {
    for (text, millis) in [
        ("30", 30_000),
        ("500ms", 500),
        ("2.5 s", 2_500),
        ("10MIN", 600_000),
        ("1:30", 90_000),
        ("01:00:00", 3_600_000),
    ] {
        assert_eq!(parse_duration(text), Ok(Duration::from_millis(millis)));
    }
    for text in ["0", "0s", "Off"] {
        assert_eq!(parse_duration(text), Ok(Duration::MAX));
    }
    for text in ["", "-3", "soon", "5 parsecs", "1:2:3:4", "1:"] {
        assert!(parse_duration(text).is_err(), "{text}");
    }
}

#[test]
fn the_shmem_spelling_wins_over_the_sma_spelling() {
    let old = ("SMA_SYMMETRIC_SIZE", "1k");
    assert_eq!(read(&[old]).unwrap().symmetric_size, Some(1024));
    let both = read(&[old, ("SHMEM_SYMMETRIC_SIZE", "2k")]).unwrap();
    assert_eq!(both.symmetric_size, Some(2048));
}

#[test]
fn any_value_turns_a_standard_flag_on_but_an_empty_one_leaves_other_settings_alone() {
    let settings = read(&[
        ("SHMEM_INFO", "0"),
        ("SMA_DEBUG", ""),
        ("FARSIDE_HUGE_PAGES", ""),
    ]);
    let settings = settings.unwrap();
    assert!(settings.print_info && settings.debug && settings.huge_pages);
    assert!(!settings.print_version);
}

#[test]
fn a_bad_value_is_named_with_its_variable() {
    let error = read(&[("SMA_SYMMETRIC_SIZE", "plenty")]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Setting);
    assert!(
        error
            .to_string()
            .starts_with("SMA_SYMMETRIC_SIZE=\"plenty\": expected a size")
    );
}

#[test]
fn the_defaults_in_the_table_are_the_ones_in_force() {
    let literal = |s: &&Setting| matches!(s.parser, Parser::Switch(_) | Parser::Timeout(_));
    let defaults: Vec<_> = TABLE
        .iter()
        .filter(literal)
        .map(|s| (s.name, s.default))
        .collect();
    assert_eq!(read(&defaults).unwrap(), Settings::default());
}

#[test]
fn a_misspelt_variable_gets_a_suggestion() {
    let advice = |name| warning(name).unwrap();
    assert!(advice("FARSIDE_PROVDER").ends_with("did you mean FARSIDE_PROVIDER?"));
    assert!(advice("FARSIDE_DEBUG").ends_with("did you mean SHMEM_DEBUG?"));
    assert!(advice("FARSIDE_ZZZ").ends_with("`farside info` lists them."));
    for name in ["FARSIDE_PROVIDER", "FARSIDE_PE", "PATH"] {
        assert_eq!(warning(name), None);
    }
}

#[test]
fn the_manual_lists_every_setting_as_the_table_has_it() {
    let row = |s: &Setting| format!("| `{}` | {} | {} |\n", s.name, s.default, s.help);
    let rows: String = TABLE.iter().map(row).collect();
    let manual = include_str!("../../../../docs/settings.md");
    let current = manual.contains(&format!("|---|---|---|\n{rows}\n"));
    assert!(
        current,
        "the table in docs/settings.md should have these rows:\n{rows}"
    );
}

#[test]
fn a_profiles_directory_is_not_mistaken_for_a_switch() {
    let profile = |text| read(&[("FARSIDE_PROFILE", text)]).map(|settings| settings.profile);
    for off in ["off", "0", "None"] {
        assert_eq!(profile(off).unwrap(), None);
    }
    assert!(
        profile("1")
            .unwrap_err()
            .to_string()
            .contains("expected a directory")
    );
    assert_eq!(profile("./off").unwrap(), Some("./off".into()));
    assert_eq!(
        profile("~/x").unwrap(),
        std::env::home_dir().map(|home| home.join("x"))
    );
}
