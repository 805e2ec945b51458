<meta_metadata_repository name="demo">

  <meta_metadata name="world_list" extends="document" parser="xpath" comment="A page of the guide's index.">
    <selector url_regex="http://127\.0\.0\.1:\d+/(page/\d+)?" />
    <scalar name="title" scalar_type="String" css="h1" />
    <collection name="worlds" child_scalar_type="ParsedURL" css=".worlds a::attr(href)" />
    <scalar name="next" scalar_type="ParsedURL" css="a[rel=next]::attr(href)" />
    <semantic_actions>
      <get_field name="worlds" />
      <for_each collection="worlds" as="world">
        <parse_document><arg name="location" value="world" /></parse_document>
      </for_each>
      <get_field name="next" />
      <parse_document next_page="true"><arg name="location" value="next" /></parse_document>
    </semantic_actions>
  </meta_metadata>

  <meta_metadata name="world" extends="document" parser="xpath" comment="A planet, dwarf planet or moon.">
    <selector url_regex="http://127\.0\.0\.1:\d+/worlds/\w+" />
    <scalar name="title" scalar_type="String" css="h1" required="true" />
    <scalar name="description" scalar_type="String" css=".summary" />
    <scalar name="image" scalar_type="ParsedURL" css="article img::attr(src)" />
    <scalar name="kind" scalar_type="String" css=".kind" is_facet="true" />
    <scalar name="orbits" scalar_type="String" css=".orbits" is_facet="true" />
    <scalar name="diameter_km" scalar_type="int" css=".diameter" label="diameter (km)" />
    <scalar name="gravity" scalar_type="float" css=".gravity data" label="gravity (m/s²)" />
    <scalar name="mission" scalar_type="String" css="cite" />
    <scalar name="visited" scalar_type="Date" css="time" />
    <collection name="features" child_scalar_type="String" css=".features li" is_facet="true" />
  </meta_metadata>

</meta_metadata_repository>
