//! Iteration and membership, over generators and objects with a script's `__iter__`.

use alloc::vec::Vec;

use super::Task;
use crate::engine::{
    DictPart, Heap, Res, Resumption, Sym, Ty, Value, View, interpreter::frame::Then, native::Known,
    signal::Fault, value::Tag,
};

impl Task {
    /// `iter(value)`.
    pub async fn iterator(&mut self, value: Value) -> Res<Value> {
        match self.plainly([value], |cx, [value]| cx.iterator(value)).await {
            Err(signal) if signal.needs_script() => {}
            done => return done,
        }
        let Some(method) = self.iter_method(value) else {
            return self.call_prelude("_objects", "by_index", &[value]).await;
        };
        let iterator = self.invoke(method, [value]).await?;
        self.require_iterator(iterator)
    }

    /// An iterator that a loop or [`next`](Self::next) can step: a native one, or a generator.
    pub async fn steppable(&mut self, value: Value) -> Res<Value> {
        let iterator = self.iterator(value).await?;
        if self.is_steppable(iterator) {
            return Ok(iterator);
        }
        self.plainly([iterator], |cx, [iterator]| cx.driven(iterator)).await
    }

    /// As [`steppable`](Self::steppable), for `yield from`, which also takes the value of a `StopIteration`.
    pub(super) async fn delegable(&mut self, value: Value) -> Res<Value> {
        let iterator = self.iterator(value).await?;
        if self.is_steppable(iterator) {
            Ok(iterator)
        } else {
            self.call_prelude("_objects", "drive", &[iterator]).await
        }
    }

    /// The next item of a kept iterator that [`steppable`](Self::steppable) gave.
    pub async fn next(&mut self, iterator: Value) -> Res<Option<Value>> {
        if !self.is_generator(iterator) {
            self.charge(2)?;
            match self.plainly([iterator], |cx, [iterator]| cx.advance(iterator)).await {
                Err(signal) if matches!(*signal.0, Fault::Wait) => {}
                done => return done,
            }
            // What an adaptor waits for is given to an instruction, which runs again.
            let next = self.known_native(Known::Next);
            let item = self.call(next, &[iterator]).await;
            self.note_marks(self.surface(iterator));
            return self.catch(Ty::StopIteration, item);
        }
        let (generator, how) = (iterator.marked(self.read.get()), Resumption::Next { default: None });
        let entered = self.push_frames(|vm| vm.resume_generator(generator, how, 0, Then::TaskItem));
        let item = self.wait(entered).await?;
        // Whether there was an item depends on all that the generator does, but not on what the item is.
        self.note_marks(self.surface(iterator));
        Ok(item.present())
    }

    /// The items of any iterable. They are not kept.
    pub async fn items(&mut self, iterable: Value) -> Res<Vec<Value>> {
        self.plainly([iterable], |cx, [iterable]| cx.items(iterable)).await
    }

    /// What `Delegate` runs for `await value`.
    pub(super) async fn awaitable(&mut self, value: Value) -> Res<Value> {
        let Some(method) = self.special(value, Sym::AWAIT) else { return Heap::awaitable(self, value) };
        let inner = self.invoke(method, [value]).await?;
        if inner.tag() == Tag::GENERATOR { Ok(inner) } else { self.delegable(inner).await }
    }

    /// `item in container`, of two kept values.
    pub async fn contains(&mut self, container: Value, item: Value) -> Res<bool> {
        let Some(method) = self.contains_hook(container) else {
            return self.builtin_contains(container, item).await;
        };
        let found = self.call(method, &[container, item]).await?;
        self.truth(found).await
    }

    /// As [`contains`](Self::contains), whatever `__contains__` the container's class may add.
    pub async fn builtin_contains(&mut self, container: Value, item: Value) -> Res<bool> {
        match Heap::builtin_contains(self, container, item) {
            Err(signal) if signal.needs_script() => {}
            done => return done,
        }
        let (entry, source) = match (self.view(container), self.view(item)) {
            (View::DictView(DictPart::Items, _), View::Tuple(&[key, value])) => {
                (Some((key, Some(value))), container)
            }
            (View::Dict(_) | View::Set(_) | View::FrozenSet(_) | View::DictView(DictPart::Keys, _), _) => {
                (Some((item, None)), container)
            }
            (View::List(_) | View::Tuple(_), _) => (None, self.plain(container)),
            _ => (None, container),
        };
        if let Some((key, value)) = entry {
            let table = self.viewed(source);
            return match (self.lookup(table, key.into()).await?, value) {
                (Some(found), Some(value)) => self.equal(found, value).await,
                (found, _) => Ok(found.is_some()),
            };
        }
        if let Some(method) = self.inner_special(source, Sym::CONTAINS) {
            let found = self.invoke(method, [source, item]).await?;
            return self.truth(found).await;
        }
        let iterator = self.steppable(source).await?;
        let (kept, mut found) = (self.keep(&[iterator]), false);
        while !found && let Some(candidate) = self.next(iterator).await? {
            found = self.equal(candidate, item).await?;
        }
        self.release(kept);
        Ok(found)
    }
}
