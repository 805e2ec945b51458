"""The layout of Figure 6 and the values of Figure 7 in Talburt and Nelson's CoDoSA paper (2009)."""

_SPOUSE = """<complex_Item><identifier>{}</identifier><min>1</min><max>1</max>
      <simple_Item><identifier>NAME</identifier><semantic>CN_Full</semantic>
        <type>STRING</type><min>1</min><max>1</max></simple_Item>
      <simple_Item><identifier>TOWN</identifier><semantic>AD_City</semantic></simple_Item>
      <simple_Item><identifier>PARENT</identifier><semantic>CN_Full </semantic>
        <min>0</min><max>3</max></simple_Item>
    </complex_Item>"""

SKELETON = f"""<CoDoSA_Metadata>
  <document_Set>
    <creation_Date></creation_Date>
    <docSet_Contact> </docSet_Contact>
    <instance_Delimiter>LF</instance_Delimiter>
  </document_Set>
  <document_Schema><document_Name>MARRIAGE</document_Name>
    <simple_Item><identifier>MDATE</identifier><description>The day</description>
      <format>DATE_MMDDCCYY</format><min>1</min><max>1</max></simple_Item>
    {_SPOUSE.format("BRIDE")}
    {_SPOUSE.format("GROOM")}
  </document_Schema>
</CoDoSA_Metadata>
"""

FIRST = {
    "MDATE": "05202008",
    "BRIDE": {"NAME": "Jane Smith", "TOWN": "Tyler", "PARENT": ["John Smith", "Linda Smith"]},
    "GROOM": {
        "NAME": "Ray Johnson",
        "TOWN": "Dallas",
        "PARENT": ["Frank Johnson", "Judy Williams", "Fred Williams"],
    },
}
SECOND = {
    "MDATE": "05212008",
    "BRIDE": {"NAME": "Mary Jones", "TOWN": "Dallas", "PARENT": ["Lucy Jones"]},
    "GROOM": {"NAME": "Herman Jacobs", "TOWN": "Fort Worth"},
}
LINES = [
    "[A1][B05202008][C[DJane Smith][ETyler][FJohn Smith][FLinda Smith]]"
    "[G[HRay Johnson][IDallas][JFrank Johnson][JJudy Williams][JFred Williams]]",
    "[A2][B05212008][C[DMary Jones][EDallas][FLucy Jones]][G[HHerman Jacobs][IFort Worth]]",
]


def with_item(xml):
    """The skeleton with one more item, before all the others."""
    return SKELETON.replace("</document_Name>", f"</document_Name>{xml}")
