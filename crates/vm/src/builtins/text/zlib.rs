//! Deflate, a step at a time. Each step is bounded and paid for first, so no input can outrun the limits.

use alloc::{boxed::Box, vec, vec::Vec};

use miniz_oxide::{
    DataFormat, MZError, MZFlush, MZStatus, StreamResult,
    deflate::{
        core::{CompressorOxide, create_comp_flags_from_zip_params},
        stream::deflate,
    },
    inflate::stream::{InflateState, inflate},
};

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Object, Res, Signal, Ty, Value, text::buffer::PIECE},
};

pub const NATIVES: &[Native] = &[
    Native::new("_zlib.adler32", "data, value, /", adler32),
    Native::new("_zlib.deflater", "level, framed, /", deflater),
    Native::new("_zlib.deflate", "deflater, data, start, flush, /", deflate_step),
    Native::new("_zlib.inflater", "framed, /", inflater),
    Native::new("_zlib.inflate", "inflater, data, start, most, /", inflate_step),
];

/// The compressor's hash chains and buffers, which it keeps in boxes of its own.
const DEFLATER_BYTES: usize = 320 << 10;

struct Deflater(Box<CompressorOxide>);

impl Object for Deflater {
    fn ty(&self) -> Ty {
        Ty::Object
    }

    fn size(&self) -> usize {
        DEFLATER_BYTES
    }
}

struct Inflater(Box<InflateState>);

impl Object for Inflater {
    fn ty(&self) -> Ty {
        Ty::Object
    }

    fn size(&self) -> usize {
        size_of::<InflateState>()
    }
}

fn adler32(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut sum = cx.int(args[1])? as u32;
    for piece in cx.bytes(args[0])?.chunks(PIECE) {
        cx.charge(piece.len() / 4)?;
        sum = miniz_oxide::mz_adler32_oxide(sum, piece);
    }
    Ok(Value::int(sum.into()))
}

fn deflater(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (level, window) = (cx.int(args[0])?.clamp(0, 9) as i32, if cx.truth(args[1])? { 15 } else { -15 });
    cx.reserve(DEFLATER_BYTES)?;
    cx.charge(DEFLATER_BYTES / 32)?;
    cx.new_object(Deflater(Box::new(CompressorOxide::new(create_comp_flags_from_zip_params(
        level, window, 0,
    )))))
}

fn inflater(cx: &mut Heap, args: &Args) -> Res<Value> {
    let format = if cx.truth(args[0])? { DataFormat::Zlib } else { DataFormat::Raw };
    cx.charge(size_of::<InflateState>() / 32)?;
    cx.new_object(Inflater(InflateState::new_boxed(format)))
}

/// A step's share of the input, and whether that is all that is left.
fn input(cx: &Heap, args: &Args) -> Res<(Vec<u8>, bool)> {
    cx.reserve(3 * PIECE)?;
    let rest = cx.bytes(args[1])?.get(cx.int(args[2])? as usize..).unwrap_or_default();
    Ok((rest[..rest.len().min(PIECE)].into(), rest.len() <= PIECE))
}

/// The output, how much input was used, and `True` at the end of the stream or `None` if it is damaged.
fn outcome(cx: &mut Heap, output: &[u8], result: StreamResult) -> Res<Value> {
    let ended = match result.status {
        Ok(MZStatus::StreamEnd) => Value::TRUE,
        Ok(MZStatus::Ok) | Err(MZError::Buf) => Value::FALSE,
        _ => Value::NONE,
    };
    let output = cx.new_bytes(output[..result.bytes_written].into())?;
    cx.tuple_of(&[output, Value::count(result.bytes_consumed), ended])
}

fn deflate_step(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (input, is_all) = input(cx, args)?;
    let flush =
        MZFlush::new(cx.int(args[3])? as i32).map_err(|_| Signal::value_error("Invalid flush option"))?;
    cx.charge(PIECE / 32 + input.len() * 8)?;
    let mut output = vec![0; PIECE];
    let state = &mut cx.object_mut::<Deflater>(args[0])?.0;
    let result = deflate(state, &input, &mut output, if is_all { flush } else { MZFlush::None });
    outcome(cx, &output, result)
}

fn inflate_step(cx: &mut Heap, args: &Args) -> Res<Value> {
    let ((input, _), most) = (input(cx, args)?, cx.clamped_int(args[3])?.clamp(1, PIECE as i64) as usize);
    cx.charge(64 + input.len() / 4 + most / 4)?;
    let mut output = vec![0; most];
    let result = inflate(&mut cx.object_mut::<Inflater>(args[0])?.0, &input, &mut output, MZFlush::None);
    outcome(cx, &output, result)
}
