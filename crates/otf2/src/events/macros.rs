//! The code that is generated from the table of records. Its names are those that the table's file imports.

/// A row's event: the one that it gives, or else the schema's record of its name, filled by field name.
macro_rules! event {
    ($kind:ident($($field:ident),*)) => {
        Event::Record(schema::$kind { $($field),* }.into())
    };
    ($kind:ident($($field:ident),*) => $event:expr) => {
        $event
    };
}

/// Registers the callback of one row. The compiler checks its fields against libotf2's declaration.
macro_rules! register_callback {
    ($callbacks:ident, $setter:ident, ($($field:ident: $type:ty),*), $numbers:ident => $event:expr) => {{
        unsafe extern "C" fn callback<S: EventSink>(
            _location: u64,
            time: u64,
            _position: u64,
            user_data: *mut c_void,
            attributes: *mut sys::OTF2_AttributeList,
            $($field: <$type as FromArgument>::Argument),*
        ) -> sys::OTF2_CallbackCode {
            $(let $field = <$type>::from_argument($field);)*
            // SAFETY: `read_by_library` registers these with a guarded `Delivery<S>`. libotf2 passes its reader's
            // attribute list, and arrays of their stated length.
            unsafe {
                Guarded::<Delivery<S>>::call(user_data, |Delivery { sink, metric_values: $numbers }| {
                    sink.event(Tick(time), $event, attributes.as_ref().map(Attributes))
                })
            }
        }
        // SAFETY: the caller of `register` promises a live set of callbacks.
        unsafe { sys::$setter($callbacks, Some(callback::<S>)) };
    }};
}

macro_rules! records {
    (
        decoded {$(
            $decoded_tag:literal $decoded_setter:ident
            $decoded_kind:ident($($decoded_field:ident: $decoded_type:ty),*) $(=> $decoded_event:expr)?;
        )*}
        library_only($numbers:ident) {$(
            $(#[$needs:meta])?
            $tag:literal $setter:ident
            $kind:ident($($field:ident: $type:ty),*) $(=> $event:expr)?;
        )*}
    ) => {
        /// The byte that starts such a record in a file.
        pub const fn tag_of(kind: RecordKind) -> u8 {
            match kind {
                $(RecordKind::$decoded_kind => $decoded_tag,)*
                $(RecordKind::$kind => $tag,)*
            }
        }

        /// # Safety
        /// `callbacks` is live.
        pub unsafe fn register<S: EventSink>(callbacks: *mut sys::OTF2_EvtReaderCallbacks) {
            $(register_callback!(
                callbacks, $decoded_setter, ($($decoded_field: $decoded_type),*),
                $numbers => event!($decoded_kind($($decoded_field),*) $(=> $decoded_event)?)
            );)*
            $($(#[$needs])? register_callback!(
                callbacks, $setter, ($($field: $type),*), $numbers => event!($kind($($field),*) $(=> $event)?)
            );)*
        }

        pub const DECODED_TAGS: &[u8] = &[$($decoded_tag),*];

        /// Takes a record's fields off `bytes` and delivers it. Returns whether to go on, or nothing if it is damaged.
        #[inline(always)]
        pub fn decode(
            tag: u8,
            time: Tick,
            bytes: &mut &[u8],
            translation: &Translation,
            sink: &mut impl EventSink,
        ) -> Option<bool> {
            match tag {
                $($decoded_tag => {
                    $(let $decoded_field = <$decoded_type>::decode(bytes, translation)?;)*
                    Some(sink.event(time, event!($decoded_kind($($decoded_field),*) $(=> $decoded_event)?), None))
                })*
                _ => None,
            }
        }
    };
}

pub(super) use {event, records, register_callback};
