//! Recognising a `git push` that forces.

/// Options of `git` itself whose value is the next word.
const TAKE_A_VALUE: &[&str] =
    &["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"];

/// Whether `words`, which follow `git`, can overwrite a remote's history.
pub(super) fn forces_push(words: &[&str]) -> bool {
    let mut rest = words;
    let mut configured_to_force = false;
    while let [option, after @ ..] = rest
        && option.starts_with('-')
    {
        rest = after;
        if TAKE_A_VALUE.contains(option)
            && let [value, after @ ..] = rest
        {
            rest = after;
            let (key, value) = value.split_once('=').unwrap_or((value, ""));
            let key = key.to_ascii_lowercase();
            if key.starts_with("alias.") && value.contains("push") {
                return value.split_whitespace().chain(rest.iter().copied()).any(forces);
            }
            configured_to_force |=
                key.ends_with(".mirror") || key.ends_with(".push") && value.starts_with('+');
        }
    }
    match rest {
        ["push" | "send-pack", arguments @ ..] => {
            configured_to_force || arguments.iter().copied().any(forces)
        }
        _ => false,
    }
}

fn forces(argument: &str) -> bool {
    if let Some(long) = argument.strip_prefix("--") {
        // Git accepts any unambiguous abbreviation.
        return long.starts_with("for") || !long.is_empty() && "mirror".starts_with(long);
    }
    match argument.strip_prefix('-') {
        // What follows `-o` is its value.
        Some(letters) => letters.chars().take_while(|&letter| letter != 'o').any(|letter| letter == 'f'),
        None => argument.starts_with('+'),
    }
}

#[cfg(test)]
mod tests {
    use super::forces_push;

    #[test]
    fn every_spelling_of_force_is_known() {
        let forces = |line: &str| forces_push(&line.split(' ').collect::<Vec<_>>());
        for line in [
            "push -f",
            "push -uf origin",
            "push origin main --force-with-lease=main",
            "push --mirr",
            "-C . --no-pager push origin +main",
            "-c remote.origin.push=+main push",
            "-c alias.up=push up --force",
        ] {
            assert!(forces(line), "{line}");
        }
        for line in [
            "push",
            "push --follow-tags -u origin fix",
            "push -ofast",
            "add -f push",
            "-C push fetch --force",
        ] {
            assert!(!forces(line), "{line}");
        }
    }
}
