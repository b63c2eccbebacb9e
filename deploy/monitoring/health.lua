local conditions = {}
for _, condition in ipairs(obj.status and obj.status.conditions or {}) do
  if condition.observedGeneration == obj.metadata.generation then
    conditions[condition.type] = condition
  end
end

local ready = conditions.Ready
if ready == nil then
  return { status = "Progressing", message = "Waiting for Chandler to act on the spec." }
elseif conditions.Suspended then
  return { status = "Suspended", message = conditions.Suspended.message }
elseif ready.status == "True" then
  return { status = "Healthy", message = ready.message }
elseif conditions.Stalled then
  return { status = "Degraded", message = ready.message }
elseif ready.reason == "AwaitingApproval" then
  return { status = "Suspended", message = ready.message }
end
return { status = "Progressing", message = ready.message }
