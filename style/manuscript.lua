-- What the two formats need done to the executed Markdown.
local pdf = quarto.doc.is_format("typst")

-- Code that is folded in the HTML is left out of the PDF.
function CodeBlock(block)
  if not pdf then return nil end
  if block.attributes["code-fold"] == "true" then return {} end
  return { pandoc.RawBlock("typst", "#code["), block, pandoc.RawBlock("typst", "]") }
end

-- A plot as wide as manuscript.mplstyle makes it (6.5 in at 150 dpi) fills the column.
function Image(image)
  local pixels = tonumber(image.attributes.width)
  if pixels then
    image.attributes.width = string.format("%.0f%%", math.min(100, 100 * pixels / 975))
    image.attributes.height = nil
    return image
  end
end

-- SymPy's output is set as a displayed formula.
function Para(paragraph)
  local only = #paragraph.content == 1 and paragraph.content[1]
  if only and only.t == "Math" and only.text:find("^\\displaystyle") then
    return pandoc.Para(pandoc.Math("DisplayMath", only.text))
  end
end

-- Columns take the width that their content needs.
function Table(table)
  for _, column in ipairs(table.colspecs) do column[2] = nil end
  return table
end

function Span(span)
  if pdf and span.classes:includes("verdict") then
    local call = string.format('#verdict("%s");', pandoc.utils.stringify(span))
    return pandoc.RawInline("typst", call)
  elseif pdf and span.classes:includes("small-print") then
    return { pandoc.RawInline("typst", "#small-print["), span, pandoc.RawInline("typst", "];") }
  end
end

local function stretched(brackets)
  local inside = brackets:sub(2, -2):gsub("\\[bB]igg?$", "")
  return "\\left" .. brackets:sub(1, 1) .. inside .. "\\right" .. brackets:sub(-1)
end

-- On the way to Typst, Pandoc garbles \big and \Big and drops \displaystyle.
function Math(math)
  if not pdf then return nil end
  math.text = math.text
    :gsub("\\[bB]igg?\\|(.-)\\[bB]igg?\\|", "\\left\\|%1\\right\\|")
    :gsub("\\[bB]igg?(%b())", stretched)
    :gsub("\\[bB]igg?(%b[])", stretched)
  if math.mathtype == "InlineMath" and math.text:find("^\\displaystyle") then
    return { pandoc.RawInline("typst", "#full-size["), math, pandoc.RawInline("typst", "];") }
  end
  return math
end

-- A cell's warnings go to the log, where they are seen, and not on the page.
function Div(div)
  if div.classes:includes("cell-output-stderr") then
    if not pdf then
      div:walk({ CodeBlock = function(block) quarto.log.warning(block.text) end })
    end
    return {}
  end
end

return {
  { Para = Para },
  { CodeBlock = CodeBlock, Div = Div, Image = Image, Math = Math, Span = Span, Table = Table },
}
