"""Pipelines and Cypher that give the answers of some of BSBM's and GTFS-Madrid's queries."""

from typing import Any

from benchmarks.queries import Native, columns
from benchmarks.shop import fields, joined
from tools.datasets.bsbm import INSTANCES, Values

EXPLORE = (1, 8, 10)
_METRO = "http://transport.linkeddata.es/madrid/metro/"
_RESOURCE = "http://transport.linkeddata.es/resource/"
_RATINGS = [f"rating{n}" for n in range(1, 5)]


def _both(
    found: dict[str, str], collection: str, pipeline: list[Any], cypher: str, *parameters: object
) -> dict[str, Native]:
    return {"mongodb": Native((collection, pipeline), (), found), "neo4j": Native(cypher, parameters, found)}


def explore(number: int, values: Values, labels: str) -> dict[str, Native]:
    return {1: _products_with_features, 8: _recent_reviews, 10: _cheap_offers}[number](values, labels)


def _products_with_features(values: Values, labels: str) -> dict[str, Native]:
    wanted = [values[name] for name in ("ProductFeature1", "ProductFeature2", "ProductType", "x")]
    pipeline = [
        {"$match": {"productfeature": {"$in": wanted[:2]}}},
        {"$group": {"_id": "$product", "features": {"$sum": 1}}},
        {"$match": {"features": 2}},
        *joined("producttypeproduct", "_id", "product", "t"),
        {"$match": {"t.producttype": wanted[2]}},
        *joined("product", "_id", "nr", "p"),
        {"$match": {"p.propertynum1": {"$gt": wanted[3]}}},
        fields(product="$p.nr", label="$p.label"),
        {"$sort": {"label": 1}},
        {"$limit": 10},
    ]
    cypher = f"""MATCH (f:{labels}productfeatureproduct) WHERE f.productfeature IN [$1, $2]
        WITH f.product AS nr, count(*) AS features WHERE features = 2
        MATCH (:{labels}producttypeproduct {{product: nr, producttype: $3}})
        MATCH (p:{labels}product {{nr: nr}}) WHERE p.propertynum1 > $4
        RETURN p.nr, p.label ORDER BY p.label LIMIT 10"""
    found = columns("label", product=INSTANCES + "Product{}")
    return _both(found, "productfeatureproduct", pipeline, cypher, *wanted)


def _recent_reviews(values: Values, labels: str) -> dict[str, Native]:
    pipeline = [
        {"$match": {"product": values["ProductXYZ"]}},
        {"$sort": {"reviewdate": -1}},
        {"$limit": 20},
        *joined("person", "person", "nr", "p"),
        fields(
            "title", "text", *_RATINGS, reviewer="$person", reviewDate="$reviewdate", reviewerName="$p.name"
        ),
    ]
    cypher = f"""MATCH (r:{labels}review {{product: $1}}) WITH r ORDER BY r.reviewdate DESC LIMIT 20
        MATCH (p:{labels}person {{nr: r.person}})
        RETURN p.nr, r.title, r.text, toString(r.reviewdate), p.name,
            r.rating1, r.rating2, r.rating3, r.rating4
        ORDER BY r.reviewdate DESC"""
    found = columns(
        "title", "text", "reviewDate", "reviewerName", *_RATINGS, reviewer=INSTANCES + "Reviewer{}"
    )
    return {
        "mongodb": Native(("review", pipeline), (), found | {"reviewDate": "{}Z"}),  # BSON's dates are in UTC
        "neo4j": Native(cypher, [values["ProductXYZ"]], found),
    }


def _cheap_offers(values: Values, labels: str) -> dict[str, Native]:
    product, today = values["ProductXYZ"], values["currentDate"]
    pipeline = [
        {"$match": {"product": product, "deliverydays": {"$lte": 3}, "validto": {"$gt": today}}},
        *joined("vendor", "vendor", "nr", "v"),
        {"$match": {"v.country": "US"}},
        fields("price", offer="$nr"),
        {"$sort": {"price": 1}},
        {"$limit": 10},
    ]
    cypher = f"""MATCH (o:{labels}offer {{product: $1}}) WHERE o.deliverydays <= 3 AND o.validto > $2
        MATCH (:{labels}vendor {{nr: o.vendor, country: 'US'}})
        RETURN o.nr, o.price ORDER BY o.price LIMIT 10"""
    return _both(columns("price", offer=INSTANCES + "Offer{}"), "offer", pipeline, cypher, product, today)


def madrid(labels: str) -> dict[str, dict[str, Native]]:
    return {"q2": _northern_stops(labels), "q12": _accessible_stops(labels), "q17": _frequencies(labels)}


def _northern_stops(labels: str) -> dict[str, Native]:
    paths = {
        "stop": "stop_id",
        "wheelchairAccesible": "wheelchair_boarding",
        "stopDescription": "stop_desc",
        "stopLat": "stop_lat",
        "stopLong": "stop_lon",
    }
    pipeline = [{"$match": {"stop_lat": {"$gt": 518}}}, fields(**{k: f"${v}" for k, v in paths.items()})]
    row = ", ".join(f"s.{path}" for path in paths.values())
    cypher = f"MATCH (s:{labels}STOPS) WHERE s.stop_lat > 518 RETURN collect([{row}]) AS rows"
    status = _RESOURCE + "WheelchairBoardingStatus/{}"
    found = columns(
        "stopDescription", "stopLat", "stopLong", stop=_METRO + "stops/{}", wheelchairAccesible=status
    )
    return _both(found, "STOPS", pipeline, cypher)


def _accessible_stops(labels: str) -> dict[str, Native]:
    pipeline = [
        {"$match": {"wheelchair_boarding": 1, "stop_name": {"$exists": True}}},
        *joined("STOP_TIMES", "stop_id", "stop_id", "h"),
        *joined("TRIPS", "h.trip_id", "trip_id", "t"),
        {"$group": {"_id": "$t.route_id", "count": {"$sum": 1}}},
        *joined("ROUTES", "_id", "route_id", "r"),
        {"$group": {"_id": "$r.route_long_name", "count": {"$sum": "$count"}}},
        fields("count", longName="$_id"),
    ]
    cypher = f"""MATCH (s:{labels}STOPS {{wheelchair_boarding: 1}})
        MATCH (h:{labels}STOP_TIMES {{stop_id: s.stop_id}}) MATCH (t:{labels}TRIPS {{trip_id: h.trip_id}})
        MATCH (r:{labels}ROUTES {{route_id: t.route_id}}) RETURN r.route_long_name, count(s.stop_name)"""
    return _both(columns("longName", "count"), "STOPS", pipeline, cypher)


def _frequencies(labels: str) -> dict[str, Native]:
    pipeline = [
        *joined("TRIPS", "route_id", "route_id", "t"),
        *joined("FREQUENCIES", "t.trip_id", "trip_id", "f"),
        fields(
            trip="$t.trip_id",
            routeType="$route_type",
            routeName="$route_short_name",
            startTime="$f.start_time",
            endTime="$f.end_time",
        ),
    ]
    cypher = f"""MATCH (r:{labels}ROUTES) MATCH (t:{labels}TRIPS {{route_id: r.route_id}})
        MATCH (f:{labels}FREQUENCIES {{trip_id: t.trip_id}})
        RETURN collect([t.trip_id, r.route_type, r.route_short_name, f.start_time, f.end_time]) AS rows"""
    found = columns(
        "routeName", "startTime", "endTime", trip=_METRO + "trips/{}", routeType=_RESOURCE + "RouteType/{}"
    )
    return _both(found, "ROUTES", pipeline, cypher)
