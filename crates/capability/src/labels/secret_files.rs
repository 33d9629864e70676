//! Which files are secret unless the policy says otherwise.

/// Whether the file at `path` is secret by its name: a `.env` file that is no example, or a private key.
pub fn is_secret_file(path: &str) -> bool {
    const EXAMPLES: [&str; 6] = ["example", "examples", "sample", "template", "dist", "tpl"];
    const KEY_NAMES: [&str; 6] =
        ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk"];
    const KEY_ENDINGS: [&str; 4] = [".key", ".p12", ".pfx", ".ppk"];

    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let is_env = name.ends_with(".env")
        || name == ".envrc"
        || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']));
    if is_env {
        return !name.split(['.', '-', '_']).any(|word| EXAMPLES.contains(&word));
    }
    KEY_NAMES.contains(&name.as_str()) || KEY_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether `content` holds a private key in PEM or PGP armour, whatever its file is called.
pub fn holds_private_key(content: &[u8]) -> bool {
    const OPENING: &[u8] = b"-----BEGIN ";
    memchr::memmem::find_iter(content, OPENING).any(|at| {
        let rest = &content[at + OPENING.len()..];
        let title = rest.iter().take(40).take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b' ');
        let title = &rest[..title.count()];
        title.ends_with(b"PRIVATE KEY") || title.ends_with(b"PRIVATE KEY BLOCK")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        for path in [".env", "app/.ENV", ".env.local", "prod.env", ".ssh/id_rsa", "tls/server.key"] {
            assert!(is_secret_file(path), "{path}");
        }
        for path in [".env.example", "sample.env", "environment.md", "id_rsa.pub", ".env/pyvenv.cfg"] {
            assert!(!is_secret_file(path), "{path}");
        }
    }

    #[test]
    fn contents() {
        let armour = |title: &str| alloc::format!("x\n-----BEGIN {title}-----\nAAAA\n");
        assert!(holds_private_key(armour("OPENSSH PRIVATE KEY").as_bytes()));
        assert!(holds_private_key(armour("PGP PRIVATE KEY BLOCK").as_bytes()));
        assert!(!holds_private_key(armour("CERTIFICATE").as_bytes()));
    }
}
