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
    ($callbacks:ident, $setter:ident, ($($field:ident: $type:ty),*) => $event:expr) => {{
        unsafe extern "C" fn callback<S: EventSink>(
            _location: u64,
            time: u64,
            _position: u64,
            user_data: *mut c_void,
            attributes: *mut sys::OTF2_AttributeList,
            $($field: <$type as Field>::Argument),*
        ) -> sys::OTF2_CallbackCode {
            $(let $field = <$type>::from_argument($field);)*
            // SAFETY: `read_by_library` registers this with a guarded `Delivery<S>`, and libotf2 passes its own list.
            unsafe { Delivery::<S>::deliver(user_data, time, $event, attributes) }
        }
        // SAFETY: the caller of `register` promises a live set of callbacks.
        unsafe { sys::$setter($callbacks, Some(callback::<S>)) };
    }};
}

macro_rules! records {
    (
        $(
            $(#[$needs:meta])?
            $tag:literal $setter:ident
            $kind:ident($($field:ident: $type:ty),*) $(=> $event:expr)?;
        )*
        with_arrays { $($array_tag:literal $array_kind:ident;)* }
    ) => {
        /// The byte that starts such a record in a file.
        pub const fn tag_of(kind: RecordKind) -> u8 {
            match kind {
                $(RecordKind::$kind => $tag,)*
                $(RecordKind::$array_kind => $array_tag,)*
            }
        }

        /// # Safety
        /// `callbacks` is live.
        pub unsafe fn register<S: EventSink>(callbacks: *mut sys::OTF2_EvtReaderCallbacks) {
            $($(#[$needs])? register_callback!(
                callbacks, $setter, ($($field: $type),*) => event!($kind($($field),*) $(=> $event)?)
            );)*
        }

        /// Takes a record's fields off `bytes`, and delivers it. Returns whether to go on, or nothing if it is damaged.
        #[inline(always)]
        pub fn decode(
            tag: u8,
            time: Tick,
            bytes: &mut &[u8],
            translation: &mut Translation,
            sink: &mut impl EventSink,
        ) -> Option<bool> {
            Some(match tag {
                $($tag => {
                    $(let $field = <$type>::decode(bytes, translation)?;)*
                    sink.event(time, event!($kind($($field),*) $(=> $event)?))
                })*
                _ => sink.event(time, Event::Record(schema::Unknown {}.into())),
            })
        }
    };
}

pub(super) use {event, records, register_callback};
