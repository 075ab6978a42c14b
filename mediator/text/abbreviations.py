"""Short forms: those that database designers everywhere use, and those that a nearby name spells out."""

from collections.abc import Iterable

from mediator.text.english import stem

# Left out on purpose: forms with two common readings (auth, res, pos, temp, min, rx), which only a nearby
# name can settle, and those better known than what they stand for (id, url, max, gpa).
_LISTED = """
    abbr abbrev: abbreviation; acct accnt: account; addr adr: address; adj: adjustment; agcy: agency;
    amt amnt: amount; appt: appointment; approx: approximate; apt: apartment; assoc assn: association;
    attr attrib: attribute; avail: available; avg: average; bal: balance; bdate: birth date;
    bday: birthday; bldg: building; calc: calculated; categ ctg ctgy: category; chg: change; chk: check;
    cmt cmnt: comment; cnt: count; cntry ctry: country; cnty: county; coeff coef: coefficient;
    crs: course; cty: city; cust cstmr: customer; dept dpt: department; desc descr dsc: description;
    dest: destination; dflt: default; dlvry: delivery; dob: date of birth; dt: date; dtl: detail;
    dttm: date time; eff: effective; emp empl: employee; encntr: encounter; equip: equipment;
    err: error; evt evnt: event; flg: flag; fmt: format; fname: first name; freq: frequency;
    govt: government; grp: group; hdr: header; hgt: height; hosp: hospital; hrs: hours; idx: index;
    img: image; intl: international; invc: invoice; lang: language; lbl: label; len: length;
    lname: last name; lng lon: longitude; lat: latitude; loc locn: location; lvl: level;
    maint: maintenance; mbr: member; mfr mfgr: manufacturer; mgmt mgt: management; mgr mngr: manager;
    mkt: market; mname: middle name; msg: message; mth mnth: month; natl: national;
    nbr num nr: number; nm: name; obj: object; ordr: order; orig: original; pct prcnt: percent;
    pkg: package; pmt pymt pymnt: payment; prc: price; prereq: prerequisite; prev: previous;
    prj proj: project; ptnt: patient; pwd passwd: password; qtr: quarter; qty: quantity;
    rcpt: receipt; rcvd: received; ref: reference; rgn: region; rpt: report; rqst: request;
    rslt: result; rsn: reason; sched: schedule; seq: sequence; src: source; sts: status;
    subj: subject; svc srvc: service; tbl: table; tel: telephone; tmpl: template; tot: total;
    txn trx: transaction; txt: text; typ: type; univ: university; uom: unit of measure; upd: updated;
    usr: user; val: value; veh: vehicle; ver: version; vndr: vendor; wgt: weight; whse: warehouse;
    wk: week; yn: yes or no; yr: year; yrs: years
"""
CONVENTIONAL = {
    short: full.strip()
    for shorts, full in (entry.split(":") for entry in _LISTED.split(";"))
    for short in shorts.split()
}
BY_SIBLING = {"long": ("lat", "longitude"), "dst": ("src", "destination")}
"""Forms that have this reading only beside their counterpart."""
_VOWELS = frozenset("aeiou")


def spelled_out(short: str, words: Iterable[str], loosely: bool = False) -> str | None:
    """The one word that `short` begins ("stu") or is the consonants of ("crs"), if there is just one.

    `loosely` takes any of its letters in order, as "ap" for "airport".
    """
    skeleton = loosely or (len(short) > 2 and _VOWELS.isdisjoint(short[1:]))
    longer = [word for word in words if word[0] == short[0] and len(word) > len(short) + 1]
    fitting = [word for word in longer if word.startswith(short)]
    fitting = fitting or [word for word in longer if skeleton and _is_within(short, word)]
    stems = {stem(word) for word in fitting}
    return min(fitting, key=len) if len(stems) == 1 and stem(short) not in stems else None


def _is_within(short: str, word: str) -> bool:
    letters = iter(word)
    return all(letter in letters for letter in short)
