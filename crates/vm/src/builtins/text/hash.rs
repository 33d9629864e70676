//! The hash objects of `hashlib`.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use sha2::Digest;

use super::{
    arguments::{given, int_or},
    binascii::hex_digits,
};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Object, Res, Signal, Ty, Value, View, text::buffer::PIECE},
};

/// The state of one hash function.
trait State: Send {
    fn feed(&mut self, bytes: &[u8]);
    fn finish(&self) -> Vec<u8>;
    fn duplicate(&self) -> Box<dyn State>;
}

macro_rules! states {
    ($($state:ty: $finish:expr;)*) => {$(
        impl State for $state {
            fn feed(&mut self, bytes: &[u8]) {
                self.update(bytes);
            }

            fn finish(&self) -> Vec<u8> {
                let finish: fn(Self) -> Vec<u8> = $finish;
                finish(self.clone())
            }

            fn duplicate(&self) -> Box<dyn State> {
                Box::new(self.clone())
            }
        }
    )*};
}

states! {
    blake2b_simd::State: |state| state.finalize().as_bytes().into();
    blake2s_simd::State: |state| state.finalize().as_bytes().into();
}

/// A function's name, the size of its blocks, and how to start it.
type Algorithm = (&'static str, usize, fn() -> Box<dyn State>);

macro_rules! algorithms {
    ($($name:literal $block:literal $state:ty,)*) => {
        states! { $($state: |state| state.finalize().to_vec();)* }

        const ALGORITHMS: &[Algorithm] = &[
            $(($name, $block, || Box::new(<$state>::new())),)*
            ("blake2b", 128, || Box::new(blake2b_simd::State::new())),
            ("blake2s", 64, || Box::new(blake2s_simd::State::new())),
        ];

        pub const CONSTRUCTORS: &[Native] = &[$(
            Native::new(concat!("hashlib.", $name), "data=, *, usedforsecurity=", |cx, args| {
                started(cx, Hash::named($name)?, args.get(0))
            }),
        )*];
    };
}

algorithms! {
    "md5" 64 md5::Md5,
    "sha1" 64 sha1::Sha1,
    "sha224" 64 sha2::Sha224,
    "sha256" 64 sha2::Sha256,
    "sha384" 128 sha2::Sha384,
    "sha512" 128 sha2::Sha512,
    "sha3_224" 144 sha3::Sha3_224,
    "sha3_256" 136 sha3::Sha3_256,
    "sha3_384" 104 sha3::Sha3_384,
    "sha3_512" 72 sha3::Sha3_512,
}

const BLAKE2: &str = "data=, /, *, digest_size=, key=, salt=, person=, usedforsecurity=";

pub const NATIVES: &[Native] = &[
    Native::new("hashlib.new", "name, data=, *, usedforsecurity=", new),
    Native::new("hashlib.blake2b", BLAKE2, blake2b),
    Native::new("hashlib.blake2s", BLAKE2, blake2s),
    Native::new("hashlib.HASH.update", "self, data, /", update),
    Native::new("hashlib.HASH.digest", "self", |cx, args| cx.new_bytes(digest(cx, args)?)),
    Native::new("hashlib.HASH.hexdigest", "self", |cx, args| {
        cx.new_str(hex_digits(&digest(cx, args)?).collect::<String>())
    }),
    Native::new("hashlib.HASH.copy", "self", |cx, args| {
        cx.new_object(cx.object::<Hash>(args[0])?.duplicate())
    }),
    Native::getter("hashlib.HASH.name", |cx, args| cx.new_str(cx.object::<Hash>(args[0])?.name)),
    Native::getter("hashlib.HASH.digest_size", |cx, args| Ok(Value::count(digest(cx, args)?.len()))),
    Native::getter("hashlib.HASH.block_size", |cx, args| {
        Ok(Value::count(cx.object::<Hash>(args[0])?.block_size))
    }),
    Native::new("hmac.compare_digest", "a, b, /", compare_digest),
    Native::new("_hashlib.new", "name, data=, /", new),
    Native::new("_hashlib.algorithms", "", algorithms),
];

struct Hash {
    name: &'static str,
    block_size: usize,
    state: Box<dyn State>,
}

impl Object for Hash {
    fn ty(&self) -> Ty {
        Ty::Hash
    }

    fn size(&self) -> usize {
        size_of_val(&*self.state)
    }
}

impl Hash {
    fn named(name: &str) -> Res<Hash> {
        let name = &name[..name.floor_char_boundary(40)];
        let key = name.to_ascii_lowercase().replace("sha3-", "sha3_").replace('-', "");
        let found = ALGORITHMS.iter().find(|algorithm| algorithm.0 == key);
        let &(name, block_size, start) =
            found.ok_or_else(|| Signal::value_error(format!("unsupported hash type {name}")))?;
        Ok(Hash { name, block_size, state: start() })
    }

    fn duplicate(&self) -> Hash {
        Hash { state: self.state.duplicate(), ..*self }
    }

    fn feed(&mut self, cx: &Heap, data: Value) -> Res<()> {
        if let View::Str(_) = cx.view(data) {
            return Err(Signal::type_error("Strings must be encoded before hashing"));
        }
        cx.bytes(data)?
            .chunks(PIECE)
            .try_for_each(|piece| cx.charge(32 + piece.len()).map(|()| self.state.feed(piece)))
    }
}

fn started(cx: &mut Heap, mut hash: Hash, data: Option<Value>) -> Res<Value> {
    data.map_or(Ok(()), |data| hash.feed(cx, data))?;
    cx.new_object(hash)
}

fn new(cx: &mut Heap, args: &Args) -> Res<Value> {
    started(cx, Hash::named(cx.str(args[0])?)?, args.get(1))
}

macro_rules! blake2 {
    ($name:ident, $library:ident) => {
        fn $name(cx: &mut Heap, args: &Args) -> Res<Value> {
            use $library::{KEYBYTES, OUTBYTES, PERSONALBYTES, Params, SALTBYTES};
            let size = int_or(cx, args, 1, OUTBYTES as i64)?;
            if !(1..=OUTBYTES as i64).contains(&size) {
                return Err(Signal::value_error(format!(
                    "digest_size must be between 1 and {OUTBYTES} bytes"
                )));
            }
            let mut parameters = Params::new();
            parameters.hash_length(size as usize);
            parameters.key(setting(cx, args, 2, "key", KEYBYTES)?);
            parameters.salt(setting(cx, args, 3, "salt", SALTBYTES)?);
            parameters.personal(setting(cx, args, 4, "person", PERSONALBYTES)?);
            started(
                cx,
                Hash { state: Box::new(parameters.to_state()), ..Hash::named(stringify!($name))? },
                args.get(0),
            )
        }
    };
}

blake2!(blake2b, blake2b_simd);
blake2!(blake2s, blake2s_simd);

fn setting<'a>(cx: &'a Heap, args: &Args, index: usize, name: &str, most: usize) -> Res<&'a [u8]> {
    let bytes = given(cx, args, index).map_or(Ok(&[][..]), |value| cx.bytes(value))?;
    if bytes.len() <= most {
        Ok(bytes)
    } else {
        Err(Signal::value_error(format!("maximum {name} length is {most} bytes")))
    }
}

fn update(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut next = cx.object::<Hash>(args[0])?.duplicate();
    next.feed(cx, args[1])?;
    *cx.object_mut(args[0])? = next;
    Ok(Value::NONE)
}

fn digest(cx: &Heap, args: &Args) -> Res<Vec<u8>> {
    cx.charge(64)?;
    Ok(cx.object::<Hash>(args[0])?.state.finish())
}

fn algorithms(cx: &mut Heap, _args: &Args) -> Res<Value> {
    let names = ALGORITHMS.iter().map(|algorithm| cx.new_str(algorithm.0)).collect::<Res<_>>()?;
    cx.new_list(names)
}

/// Looks at every byte, wherever the first difference is.
fn compare_digest(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (a, b) = match (cx.view(args[0]), cx.view(args[1])) {
        (View::Str(a), View::Str(b)) if a.is_ascii() && b.is_ascii() => (a.as_bytes(), b.as_bytes()),
        (View::Str(_), View::Str(_)) => {
            return Err(Signal::type_error("comparing strings with non-ASCII characters is not supported"));
        }
        _ => (cx.bytes(args[0])?, cx.bytes(args[1])?),
    };
    cx.charge((a.len() + b.len()) / 8)?;
    let difference =
        a.iter().zip(b).fold(0, |difference, (a, b)| core::hint::black_box(difference | (a ^ b)));
    Ok(Value::bool(a.len() == b.len() && difference == 0))
}
