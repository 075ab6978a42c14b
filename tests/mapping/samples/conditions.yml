prefixes: {ex: "http://ex.org/"}
external: {site: north}
mappings:
  visit:
    sources: [[visits.json~jsonpath, "$.visits[*]"]]
    s: ex:$(_site)/$(id)
    condition:
      function: grel:boolean_or
      parameters:
        - parameter: grel:param_rep_b
          value: {function: idlab-fn:isNull, parameters: [[idlab-fn:str, $(state)]]}
        - parameter: grel:param_rep_b
          value: {function: "grel:string_contains(valueParameter = grel:toLowerCase($(state)), string_sub = 'open')"}
    po:
      - {p: ex:after, i: ex:before, o: {function: "join(visit, equal($(previous), $(id)))"}}
