//! Memory in a browser, where no address can be set aside.

pub(crate) struct Pages(Vec<u64>);

impl Pages {
    pub fn reserve(_bytes: usize) -> Option<Pages> {
        Some(Pages(Vec::new()))
    }

    pub fn commit(&self, _bytes: usize) -> bool {
        true
    }

    pub fn first(&mut self, bytes: usize) -> Option<*mut u8> {
        self.0.resize(bytes.div_ceil(size_of::<u64>()), 0);
        Some(self.0.as_mut_ptr().cast())
    }
}
