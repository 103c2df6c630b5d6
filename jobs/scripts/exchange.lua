-- A worker's exchange: the twin of sqlite_exchange.go. It follows common.lua.

local WORKERS = PREFIX .. 'workers'
local OUTCOMES = { [0] = 'done', 'failed', 'skipped' }
local SKIP = 2
-- A worker calls at least once a second.
local WORKER_LIFE = 2500

local me = request.worker
local claims, lost, ended, wait = {}, {}, {}, 0
local in_lane = {}

---@param at number
local function wake_at(at)
  if wait == 0 or at - now < wait then
    wait = at - now
  end
end

---@param id string
---@return table|nil
local function unfinished(id)
  local job = job_of(id)
  return job and not has_ended(job) and job or nil
end

---@param lease string
---@return string worker, number ends, string place, string lane
local function parse_lease(lease)
  local worker, ends, place, lane = string.match(lease, '^(%S*) (%d+) ((%S*) .*)$')
  return worker, tonumber(ends), place, lane
end

---@param id string
---@param key string
---@return string|nil place, string|nil lane of a task on lease to this worker
local function held(id, key)
  local lease = unfinished(id) and call('HGET', LEASES, id .. ' ' .. key)
  if lease then
    local worker, _, place, lane = parse_lease(lease)
    if worker == me then
      return place, lane
    end
  end
end

---@param id string
---@param key string
---@param worker string empty for a task that waits out a delay
---@param length number
---@param place string
local function lease(id, key, worker, length, place)
  call('HSET', LEASES, id .. ' ' .. key, string.format('%s %.0f %s', worker, now + length, place))
end

---@param gate string
---@return number
local function opens(gate)
  return tonumber(call('GET', PREFIX .. gate)) or 0
end

---@param gate string
---@param length number
local function close_gate(gate, length)
  if length > 0 and now + length > opens(gate) then
    call('SET', PREFIX .. gate, now + length, 'PX', length)
  end
end

---@param job table
---@param record table
local function keep(job, record)
  local outcome, data = record.outcome, record.data
  if outcome ~= SKIP and places(job) <= 0 then
    return
  end
  for _, mark in ipairs(record.marks) do
    if call('HSETNX', job.prefix .. 'seen', mark, '0 ') == 0 then
      outcome, data = SKIP, record.duplicate
    end
  end
  if data > 0 then
    job[OUTCOMES[outcome]] = call('RPUSH', job.prefix .. 'records' .. outcome, ARGV[data])
    job.added_bytes = job.added_bytes + #ARGV[data]
  end
end

---@param report table
local function accept(report)
  local place, lane = held(report.job, report.key)
  if not place then
    return
  end
  local job = jobs[report.job]
  job.changed = true
  if report.again > 0 then
    local head = string.match(call('HGET', job.prefix .. 'tasks', report.key), '^%d %d+ ')
    call('HSET', job.prefix .. 'tasks', report.key, head .. ARGV[report.again])
    lease(job.id, report.key, '', report.after, place)
  else
    call('HDEL', job.prefix .. 'tasks', report.key)
    call('HDEL', LEASES, job.id .. ' ' .. report.key)
    job.open = job.open - 1
  end
  close_gate('rest:' .. lane, report.rest)
  if report.pace > 0 then
    call('HSET', job.prefix .. 'paces', lane, report.pace)
    close_gate('paced:' .. lane, report.pace)
  end
  for _, record in ipairs(report.records) do
    keep(job, record)
  end
  add(job, report.tasks)
  note(job, report.notes)
end

local function renew()
  for i, task in ipairs(request.renew) do
    local place = held(task[1], task[2])
    if place then
      lease(task[1], task[2], me, limits.lease, place)
    else
      lost[#lost + 1] = i
    end
  end
  for _, id in ipairs(request.known) do
    if not unfinished(id) then
      ended[#ended + 1] = id
    end
  end
end

-- Counts the leases that hold, and puts the tasks of the others back.
local function review_leases()
  local all = call('HGETALL', LEASES)
  for i = 1, #all, 2 do
    local id, key = string.match(all[i], '^(%S+) (%S+)$')
    local worker, ends, place, lane = parse_lease(all[i + 1])
    local job = unfinished(id)
    if job and ends > now then
      job.running, in_lane[lane] = job.running + 1, (in_lane[lane] or 0) + 1
      wake_at(ends)
    else
      call('HDEL', LEASES, all[i])
      local task = job and call('HGET', job.prefix .. 'tasks', key)
      if task then
        local is_repeat, lapses, payload = string.match(task, '^(%d) (%d+) (.*)$')
        call('HSET', job.prefix .. 'tasks', key, is_repeat .. ' ' .. (lapses + (worker == '' and 0 or 1)) .. ' ' .. payload)
        call('ZADD', job.prefix .. 'waiting', 0, place)
        call('ZADD', job.prefix .. 'queues', 'NX', now, lane)
        job.changed = true
      end
    end
  end
end

---@param job table
---@return string[]
local function due_lanes(job)
  local due, all = {}, call('ZRANGE', job.prefix .. 'queues', 0, limits.scanned - 1, 'WITHSCORES')
  for i = 1, #all, 2 do
    if tonumber(all[i + 1]) <= now then
      due[#due + 1] = all[i]
    else
      wake_at(tonumber(all[i + 1]))
    end
  end
  if #due == limits.scanned then
    wake_at(now + 1)
  end
  return due
end

---@param job table
---@param lane string
---@return boolean
local function take(job, lane)
  local pace = tonumber(call('HGET', job.prefix .. 'paces', lane)) or 0
  local due = math.max(opens('rest:' .. lane), pace > 0 and opens('paced:' .. lane) or 0)
  if due > now then
    call('ZADD', job.prefix .. 'queues', due, lane)
    wake_at(due)
    return false
  end
  local place = call('ZRANGEBYLEX', job.prefix .. 'waiting', '[' .. lane .. ' ', '(' .. lane .. '!', 'LIMIT', 0, 1)[1]
  if not place then
    call('ZREM', job.prefix .. 'queues', lane)
    return false
  end
  local key = string.match(place, '%S+$')
  local is_repeat, lapses, payload = string.match(call('HGET', job.prefix .. 'tasks', key), '^(%d) (%d+) (.*)$')
  call('ZREM', job.prefix .. 'waiting', place)
  call('ZADD', job.prefix .. 'queues', now, lane)
  lease(job.id, key, me, limits.lease, place)
  close_gate('paced:' .. lane, pace)
  in_lane[lane] = (in_lane[lane] or 0) + 1
  claims[#claims + 1] = { job.id, key, payload, is_repeat, pace, tonumber(lapses) }
  return true
end

---@param job table
---@return boolean
local function claim_from(job)
  job.lanes = job.lanes or due_lanes(job)
  while #job.lanes > 0 do
    local lane = table.remove(job.lanes, 1)
    if (lane == '' or (in_lane[lane] or 0) < limits.width) and take(job, lane) then
      job.lanes[#job.lanes + 1] = lane
      return true
    end
  end
  return false
end

-- Leaves tasks to a worker that has far fewer, so that one that joins helps even with a single host.
---@return number
local function fair_share()
  local share, all = request.free, call('HGETALL', WORKERS)
  for i = 1, #all, 2 do
    local busy, free, seen_at = string.match(all[i + 1], '^(%d+) (%d+) (%d+)$')
    if tonumber(seen_at) + WORKER_LIFE < now then
      call('HDEL', WORKERS, all[i])
    elseif all[i] ~= me and free ~= '0' then
      share = math.min(share, 2 * busy + 2 - request.busy)
    end
  end
  return share
end

---@param a table
---@param b table
---@return boolean
local function goes_after(a, b)
  if a.running ~= b.running then
    return a.running > b.running
  end
  return a.served > b.served or (a.served == b.served and a.entry > b.entry)
end

-- Tells the other workers if it may have left something for them.
local function claim()
  local hopeful, share = {}, fair_share()
  for _, id in ipairs(call('SMEMBERS', ACTIVE)) do
    hopeful[#hopeful + 1] = unfinished(id)
  end
  table.sort(hopeful, goes_after)
  while #hopeful > 0 and #claims < share do
    local job = table.remove(hopeful)
    if job.running < math.min(places(job), job.concurrency > 0 and job.concurrency or job.limit) and claim_from(job) then
      job.running, job.status, job.served, job.changed = job.running + 1, 'running', now, true
      local at = #hopeful + 1
      while at > 1 and goes_after(job, hopeful[at - 1]) do
        at = at - 1
      end
      table.insert(hopeful, at, job)
    end
  end
  if #hopeful > 0 and #claims + #request.reports > 0 then
    call('PUBLISH', limits.channel, '')
  end
end

---@param taken number
local function announce(taken)
  call('HSET', WORKERS, me, string.format('%d %d %.0f', request.busy + taken, request.free - taken, now))
end

announce(0)
call('PEXPIRE', WORKERS, WORKER_LIFE)
for _, report in ipairs(request.reports) do
  accept(report)
end
for _, job in pairs(jobs) do
  if job.changed then
    settle(job)
  end
end
renew()
review_leases()
claim()
announce(#claims)
save()
return { claims, lost, ended, wait }
