//! Plain records and markers in words.

use model::query::Details;
use model::{Item, LaneId, Marker, RecordRef, Topology};
use store::{Direction, Trace, Transfer};

use super::sheet::Sheet;
use crate::records::{self, Field};
use crate::sums::io_operation;

pub fn describe_marker(trace: &Trace, marker: &Marker) -> Details {
    let mut sheet = Sheet::new(trace);
    sheet.brief("Text", marker.text.clone());
    sheet.timing(marker.span, None);
    sheet.titled(format!("Marker: {}", marker.title))
}

pub fn describe_record(trace: &Trace, id: RecordRef) -> Details {
    let record = trace.record(id);
    let mut sheet = Sheet::new(trace);
    let title = if let Some(transfer) = trace.transfer(id) {
        add_transfer(&mut sheet, &transfer);
        sheet.launches(Item::Record(id));
        sheet.fields(records::fields(trace, id));
        transfer_title(&transfer)
    } else if let Some(operation) = io_operation(trace, id) {
        sheet.brief("File", operation.file.to_string());
        sheet.timing(record.span, Some(operation.bytes));
        sheet.fields(records::fields(trace, id));
        format!("I/O operation: {}", operation.mode)
    } else {
        sheet.brief("Lane", trace.lane_name(id.lane));
        sheet.timing(record.span, None);
        for Field { name, value } in records::fields(trace, id) {
            sheet.brief(&name, value);
        }
        record.kind().name().into()
    };
    sheet.fields(records::attributes_of(trace, id));
    if let Some(partner) = record.partner.some().filter(|_| !record.is_transfer()) {
        let value = format!("{} on {}", trace.record(partner).kind().name(), trace.lane_name(partner.lane));
        sheet.more_link("Pairs with", value, Some(Item::Record(partner)));
    }
    sheet.site("Recorded", Some(record.site(id.lane)));
    sheet.titled(title)
}

fn transfer_title(transfer: &Transfer) -> String {
    let direction = transfer.direction.name();
    match transfer.direction {
        Direction::BetweenRanks => format!("One-sided {}, {direction}", transfer.operation()),
        _ => format!("GPU copy, {direction}"),
    }
}

fn add_transfer(sheet: &mut Sheet, transfer: &Transfer) {
    let trace = sheet.trace;
    let name = |lane: Option<LaneId>| lane.map_or("unknown".into(), |lane| trace.lane_name(lane));
    sheet.brief("From", name(transfer.source));
    sheet.brief("To", name(transfer.destination));
    if let Some(comm) = transfer.comm {
        sheet.more("Communicator", trace.comm_name(comm));
    }
    sheet.timing(transfer.record.span, Some(transfer.bytes));
}
