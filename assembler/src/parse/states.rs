//! What a syntax keeps for itself, by its type.

use std::any::Any;
use std::cell::OnceCell;

/// At most one value of each type, which starts as its default when it is first asked for.
#[derive(Default)]
pub(crate) struct States(OnceCell<Box<Entry>>);

struct Entry {
    value: Box<dyn Any>,
    others: States,
}

impl States {
    #[inline]
    pub fn get<T: Any + Default>(&self) -> &T {
        let Entry { value, others } = self.first::<T>();
        value.downcast_ref().unwrap_or_else(|| others.get())
    }

    #[inline]
    pub fn get_mut<T: Any + Default>(&mut self) -> &mut T {
        self.first::<T>();
        let Entry { value, others } = &mut **self.0.get_mut().expect("`first` has set it");
        value.downcast_mut().unwrap_or_else(|| others.get_mut())
    }

    #[inline]
    fn first<T: Any + Default>(&self) -> &Entry {
        self.0.get_or_init(|| {
            Box::new(Entry { value: Box::new(T::default()), others: Self::default() })
        })
    }
}
