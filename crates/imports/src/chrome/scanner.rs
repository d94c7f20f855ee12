//! Finds the events in a stream of JSON, one at a time. After one that is broken it goes on with the next.

use std::io::Read;

use model::limits::JSON_VALUE_BYTES;
use store::build::BuildError;

use super::event::RawEvent;
use super::staging::Stager;
use crate::load::Watch;
use crate::locate::BYTE_ORDER_MARK;

pub struct Scanner<'a> {
    input: Box<dyn Read + 'a>,
    watch: &'a Watch<'a>,
    buffer: Vec<u8>,
    /// Into `buffer`.
    at: usize,
    /// The bytes of the input before `buffer`.
    passed: u64,
    has_ended: bool,
    /// Why the input ended early.
    failure: Option<std::io::Error>,
    events: u64,
}

#[derive(PartialEq)]
enum End {
    Closed,
    BetweenEvents,
    Cut,
}

impl<'a> Scanner<'a> {
    pub fn new(input: Box<dyn Read + 'a>, watch: &'a Watch) -> Self {
        Scanner { input, watch, buffer: Vec::new(), at: 0, passed: 0, has_ended: false, failure: None, events: 0 }
    }

    pub fn scan(mut self, stager: &mut Stager) -> Result<(), BuildError> {
        self.refill();
        if self.buffer.starts_with(BYTE_ORDER_MARK) {
            self.at = BYTE_ORDER_MARK.len();
        }
        let is_whole = match self.take_token() {
            // A bare array needs no end, so that a program that dies leaves a valid trace.
            Some(b'[') => self.scan_bare_array(stager)? != End::Cut,
            _ => self.scan_object(stager)? == End::Closed,
        };
        if let Some(error) = &self.failure {
            stager.report_loss(format!("cannot be read beyond byte {}: {error}", self.position()));
        } else if !is_whole {
            stager.report_loss("is cut short".into());
        }
        Ok(())
    }

    fn position(&self) -> u64 {
        self.passed + self.at as u64
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    /// At least doubles what is left, unless the input has ended.
    fn refill(&mut self) {
        const LEAST: usize = 1 << 19;
        self.passed += self.at as u64;
        self.buffer.drain(..std::mem::take(&mut self.at));
        let wanted = self.buffer.len().max(LEAST);
        let read = self.input.by_ref().take(wanted as u64).read_to_end(&mut self.buffer);
        self.has_ended = !read.as_ref().is_ok_and(|&bytes| bytes == wanted);
        self.failure = read.err();
    }

    #[inline]
    fn peek_byte(&mut self) -> Option<u8> {
        if self.rest().is_empty() && !self.has_ended {
            self.refill();
        }
        self.rest().first().copied()
    }

    #[inline]
    fn peek_token(&mut self) -> Option<u8> {
        while self.peek_byte()?.is_ascii_whitespace() {
            self.at += 1;
        }
        self.peek_byte()
    }

    fn take_token(&mut self) -> Option<u8> {
        self.peek_token().inspect(|_| self.at += 1)
    }

    fn scan_bare_array(&mut self, stager: &mut Stager) -> Result<End, BuildError> {
        loop {
            let end = self.scan_events(stager)?;
            // A bracket in a broken event only looks like the end.
            if end != End::Closed || self.peek_token().is_none() {
                return Ok(end);
            }
            self.skip_to_next_event();
        }
    }

    fn scan_object(&mut self, stager: &mut Stager) -> Result<End, BuildError> {
        let mut has_closed = false;
        while let Some(token) = self.peek_token() {
            self.watch.progress.check()?;
            has_closed = token == b'}';
            if matches!(token, b',' | b'}') {
                self.at += 1;
                continue;
            }
            let key = (token == b'"').then(|| self.take_value(true)).filter(|_| self.take_token() == Some(b':'));
            match key.as_deref() {
                Some(br#""traceEvents""#) if self.take_token() == Some(b'[') => _ = self.scan_events(stager)?,
                Some(key) => {
                    let value = self.take_value(Stager::HEADER_KEYS.contains(&key));
                    stager.add_header(key, &value);
                }
                None => {
                    self.skip_to_next_event();
                    self.scan_events(stager)?;
                }
            }
        }
        Ok(if has_closed { End::Closed } else { End::Cut })
    }

    /// Passes a value of any size, and returns its start if it is to be kept.
    fn take_value(&mut self, is_kept: bool) -> Vec<u8> {
        let mut value = Vec::new();
        let mut depth = 0u64;
        let mut is_in_string = false;
        let mut is_escaped = false;
        self.peek_token();
        while let Some(byte) = self.peek_byte() {
            match byte {
                _ if std::mem::take(&mut is_escaped) => {}
                b'\\' if is_in_string => is_escaped = true,
                b'"' => is_in_string = !is_in_string,
                _ if is_in_string => {}
                b',' | b':' | b'}' | b']' if depth == 0 => break,
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            if is_kept && value.len() < JSON_VALUE_BYTES {
                value.push(byte);
            }
            self.at += 1;
        }
        value.truncate(value.trim_ascii_end().len());
        value
    }

    fn scan_events(&mut self, stager: &mut Stager) -> Result<End, BuildError> {
        while let Some(token) = self.peek_token() {
            if matches!(token, b',' | b']') {
                self.at += 1;
                if token == b']' {
                    return Ok(End::Closed);
                }
                continue;
            }
            self.events += 1;
            if self.events.is_multiple_of(Watch::EVENTS) {
                self.watch.check()?;
            }
            if !self.take_event(stager) {
                let position = self.position();
                self.at += 1;
                self.skip_to_next_event();
                if self.peek_token().is_none() {
                    return Ok(End::Cut);
                }
                stager.report_loss(format!("has a broken event at byte {position}"));
            }
        }
        Ok(End::BetweenEvents)
    }

    /// Returns whether it was sound.
    fn take_event(&mut self, stager: &mut Stager) -> bool {
        /// With this much at hand, hardly any event ends beyond the buffer.
        const AHEAD: usize = 1 << 16;
        if self.rest().len() < AHEAD && !self.has_ended {
            self.refill();
        }
        loop {
            let mut values = serde_json::Deserializer::from_slice(self.rest()).into_iter::<RawEvent>();
            match values.next() {
                Some(Ok(event)) => {
                    stager.add(&event);
                    self.at += values.byte_offset();
                    return true;
                }
                Some(Err(error)) if error.is_eof() && !self.has_ended && self.rest().len() < JSON_VALUE_BYTES => {
                    self.refill()
                }
                _ => return false,
            }
        }
    }

    /// Stops at the `{` of `}, {`, or at the `]` of `}]`.
    fn skip_to_next_event(&mut self) {
        let mut before = [0; 2];
        while let Some(token) = self.peek_token() {
            if matches!((before, token), ([b'}', b','], b'{') | ([_, b'}'], b']')) {
                return;
            }
            before = [before[1], token];
            self.at += 1;
        }
    }
}
